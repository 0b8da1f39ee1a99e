// The binary tree along which the sorted parts are merged. At step 1, 2, 4 and so on:
//
//   1. A rank that is not a multiple of twice the step sends its part to rank - step, and stops.
//   2. Each other rank receives the part of rank + step, if there is such a rank, and merges it in.
//
// With P ranks there are P - 1 messages, in log2(P) steps, rounded up.
// This cannot deadlock. A rank waits only for higher ranks, and sends when it has finished waiting.

#include "tree_merge.hpp"

namespace mpilab {

Partners partners_in_tree(int rank, int ranks) {
  Partners partners;
  // BEGIN SOLUTION 4: Go through the steps 1, 2, 4 and so on, and fill in `partners` for this rank.
  // UNTIL THEN: if (rank == 0 && ranks > 1) partners.sources = {1};  // Delete this stand-in,
  // UNTIL THEN: if (rank == 1) partners.dest = 0;                    // and this one.
  for (int step = 1; step < ranks; step *= 2) {
    if (rank % (2 * step) != 0) {
      partners.dest = rank - step;
      break;
    }
    if (rank + step < ranks) partners.sources.push_back(rank + step);
  }
  // END SOLUTION
  return partners;
}

}  // namespace mpilab
