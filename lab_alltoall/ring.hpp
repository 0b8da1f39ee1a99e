#pragma once

#include <cstddef>
#include <vector>

namespace mpilab {

// Up the ring is from each rank to the next, and down is back. These are the messages' tags too.
enum Way { up, down };

// A parcel is the bytes of a block from `begin` up to, but not including, `end`.
struct Parcel {
  int to;    // Our parcel is for this rank.
  int from;  // In the step in which ours arrives there, we get the same bytes of this rank's block.
  std::size_t begin;
  std::size_t end;
};

// Lists the parcels that `rank` sends one way round the ring. The first travels one step, the
// second travels two steps, and so on. A whole block is `block` bytes long.
std::vector<Parcel> parcels_going(Way way, int ranks, int rank, std::size_t block);

}  // namespace mpilab
