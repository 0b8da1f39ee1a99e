// Method b1: the MPI library adds up the counts.
//
// We send no messages of our own. For one number, a library usually adds up along a tree. With P
// ranks that takes P - 1 messages, in about log2(P) rounds.
// This cannot deadlock, because every rank makes the same call.

#include "combine.hpp"

namespace mpilab {

long sum_by_reduce(MPI_Comm comm, long count) {
  long total = count;
  // BEGIN SOLUTION 2: Use MPI_Reduce to make `total` on rank 0 the sum of every rank's `count`.
  MPI_Reduce(&count, &total, 1, MPI_LONG, MPI_SUM, 0, comm);
  // END SOLUTION
  return total;
}

}  // namespace mpilab
