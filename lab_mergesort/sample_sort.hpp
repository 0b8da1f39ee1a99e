#pragma once

#include <mpi.h>

#include <cstddef>
#include <vector>

namespace mpilab {

// The steps of a sample sort, in order. Each rank starts with a sorted part, and ends with a
// bucket. All the values in rank 0's bucket come before all those in rank 1's, and so on.

// A rank takes one sample from this many values, when no part has more than `longest` values.
std::size_t sample_spacing(std::size_t longest, int ranks);

// Returns how many of the `size` values of `part` belong in each rank's bucket.
std::vector<std::size_t> split_into_buckets(MPI_Comm comm, const int* part, std::size_t size,
                                            std::size_t longest);

// Sends the first leaving[0] values of `part` to rank 0, the next leaving[1] to rank 1, and so on.
// Returns how many values came from each rank. They lie in `bucket`, in the order of the ranks.
std::vector<int> exchange_values(MPI_Comm comm, const int* part, const std::vector<int>& leaving,
                                 int* bucket);

// Lines up every rank's bucket in rank 0's array `all`.
void gather_buckets(MPI_Comm comm, const int* bucket, int size, int* all);

}  // namespace mpilab
