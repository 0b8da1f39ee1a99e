// The second half of sample sort: every value goes straight to the rank that owns its bucket.
//
//   1. MPI_Alltoall tells each rank how many values every other rank has for it.
//   2. MPI_Alltoallv delivers those values.
//   3. Each rank merges what arrived. All the ranks work at once, which they cannot do in a tree.
//   4. The buckets are already in order, so MPI_Gatherv only has to line them up on rank 0.
//
// The only messages are those inside these calls.
// This cannot deadlock, because every rank makes the same collective calls in the same order.

#include <numeric>

#include "sample_sort.hpp"

namespace mpilab {

// Blocks of 3, 1 and 2 values, one after another, start at 0, 3 and 4.
static std::vector<int> starts_of(const std::vector<int>& sizes) {
  std::vector<int> starts(sizes.size());
  std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
  return starts;
}

std::vector<int> exchange_values(MPI_Comm comm, const int* part, const std::vector<int>& leaving,
                                 int* bucket) {
  std::vector<int> arriving(leaving.size());
  MPI_Alltoall(leaving.data(), 1, MPI_INT, arriving.data(), 1, MPI_INT, comm);

  const std::vector<int> from = starts_of(leaving);
  const std::vector<int> to = starts_of(arriving);
  MPI_Alltoallv(part, leaving.data(), from.data(), MPI_INT, bucket, arriving.data(), to.data(),
                MPI_INT, comm);
  return arriving;
}

void gather_buckets(MPI_Comm comm, const int* bucket, int size, int* all) {
  int ranks = 0;
  MPI_Comm_size(comm, &ranks);
  std::vector<int> sizes(ranks);
  MPI_Gather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, 0, comm);

  const std::vector<int> starts = starts_of(sizes);
  MPI_Gatherv(bucket, size, MPI_INT, all, sizes.data(), starts.data(), MPI_INT, 0, comm);
}

}  // namespace mpilab
