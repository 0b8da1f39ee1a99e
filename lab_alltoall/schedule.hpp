#pragma once

// An all-to-all schedule says which bytes one rank copies, sends and receives in each step. It
// knows nothing of MPI.
//
// A place is an offset in the rank's memory, which holds three areas in a row: the input (one block
// for each rank), the output (one block from each rank), and any scratch space.

#include <cstddef>
#include <vector>

#include "ring.hpp"

namespace mpilab {

/// An exchange of `block` bytes between every two of `ranks` ranks, as one of them sees it.
struct Exchange {
  int ranks;
  int rank;
  std::size_t block;

  std::size_t input(int dest) const { return dest * block; }
  std::size_t output(int source) const { return input(ranks) + source * block; }
  std::size_t scratch() const { return output(ranks); }
};

struct Copy {
  std::size_t from;
  std::size_t to;
  std::size_t bytes;
};

struct Message {
  int peer;
  std::size_t place;
  std::size_t bytes;
  Way way = up;  // the tag, since in a ring of two both ways lead to one peer
};

/// The copies come first. Then the sends and receives all run at once.
struct Step {
  int number = 0;  // the same at both ends of a message
  std::vector<Copy> copies;
  std::vector<Message> sends;
  std::vector<Message> receives;
};

struct AlltoallSchedule {
  std::size_t memory = 0;   // the bytes in all three areas
  std::vector<Step> steps;  // by rising number, perhaps without those in which the rank is idle
};

}  // namespace mpilab
