// Method b2: a running total goes once round a ring of P ranks, 0 -> 1 -> ... -> P - 1 -> 0.
//
//   1. Rank 0 sends its count to rank 1.
//   2. Each other rank receives the total so far, adds its own count, and sends the sum on.
//   3. Rank 0 receives the whole total from the last rank.
//
// There are P messages, one after another.
// This cannot deadlock. Only rank 0 sends first, so each send meets a rank that is receiving.

#include "combine.hpp"

namespace mpilab {

long sum_round_ring(MPI_Comm comm, long count) {
  int rank = 0, ranks = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  long total = count;
  // BEGIN SOLUTION 3: Rank 0 sends its `count` to rank 1, and receives `total` from the last rank.
  //   Every other rank receives `total`, adds its `count`, and sends the sum to the next rank.
  if (ranks == 1) return count;  // A rank that sends to itself could wait for ever.

  constexpr int tag = 0;
  const int next = (rank + 1) % ranks;
  const int previous = (rank + ranks - 1) % ranks;  // (rank - 1) % ranks would be -1 on rank 0.
  if (rank == 0) {
    MPI_Send(&count, 1, MPI_LONG, next, tag, comm);
    MPI_Recv(&total, 1, MPI_LONG, previous, tag, comm, MPI_STATUS_IGNORE);
  } else {
    MPI_Recv(&total, 1, MPI_LONG, previous, tag, comm, MPI_STATUS_IGNORE);
    total += count;
    MPI_Send(&total, 1, MPI_LONG, next, tag, comm);
  }
  // END SOLUTION
  return total;
}

}  // namespace mpilab
