// On a ring of P ranks that talk only to their neighbours, an all-to-all takes P / 2 steps, rounded
// down. This file decides which way each block travels, and main.cpp sends the messages.
//
//   1. Every block goes the shorter way round, so none travels further than P / 2 steps.
//   2. If P is even, both ways to the opposite rank are equally long. That block is cut in two, and
//      half goes each way, so that the links up and the links down carry the same.
//
// Each link then carries about P^2 / 8 blocks in each direction, which is the least possible.
// Each rank sends two messages in a step.
// It cannot deadlock, because a rank starts both receives and both sends before it waits.

#include "ring.hpp"

namespace mpilab {

std::vector<Parcel> parcels_going(Way way, int ranks, int rank, std::size_t block) {
  const int sign = way == up ? 1 : -1;
  std::vector<Parcel> parcels;
  // BEGIN SOLUTION 4: As it stands, this loop sends every block both ways round the ring, so each
  //   block arrives twice. Change it so that every byte arrives once, and the load is as small as
  //   it can be. The list for `up` and the list for `down` must be equally long.
  // UNTIL THEN: for (int distance = 1; distance < ranks; ++distance) {
  // UNTIL THEN:   const int to = (rank + sign * distance + ranks) % ranks;
  // UNTIL THEN:   const int from = (rank - sign * distance + ranks) % ranks;
  // UNTIL THEN:   parcels.push_back({to, from, 0, block});
  // UNTIL THEN: }
  for (int distance = 1; distance <= ranks / 2; ++distance) {
    const int to = (rank + sign * distance + ranks) % ranks;
    const int from = (rank - sign * distance + ranks) % ranks;
    const std::size_t middle = (block + 1) / 2;
    if (2 * distance < ranks) {
      parcels.push_back({to, from, 0, block});
    } else if (way == up) {
      parcels.push_back({to, from, 0, middle});
    } else {
      parcels.push_back({to, from, middle, block});
    }
  }
  // END SOLUTION
  return parcels;
}

}  // namespace mpilab
