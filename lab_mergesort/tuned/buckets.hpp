#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "common/partition.hpp"
#include "kernels.hpp"

namespace mpilab {

// The steps of ../sample_sort.hpp for any `total` of values, in memory that is made beforehand.

/// The most values that a bucket can get, whatever they are: about an eighth over an even share.
std::size_t room_for_bucket(std::size_t total, int ranks);

/// Sends `leaving[r]` values of `run` to each rank r. Returns the sorted runs now in `bucket`.
std::vector<Range> fill_bucket(MPI_Comm comm, std::size_t total, const std::int32_t* run,
                               const std::vector<std::size_t>& leaving, std::int32_t* bucket,
                               std::size_t max_bytes = max_bytes_per_call);

/// Merges the `runs` of `bucket` into one, and returns it. `spare` has room for as many values.
std::span<const std::int32_t> merge_runs(std::int32_t* bucket, std::vector<Range> runs,
                                         std::int32_t* spare, Merge merge);

/// Lines up the buckets in the master's `all`.
void collect_buckets(MPI_Comm comm, std::size_t total, std::span<const std::int32_t> bucket,
                     std::int32_t* all, std::size_t max_bytes = max_bytes_per_call);

}  // namespace mpilab
