#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>

#include "common/partition.hpp"
#include "kernels.hpp"

namespace mpilab {

/// How many values a rank's two arrays must have room for.
struct MergeRoom {
  std::size_t run = 0;
  std::size_t incoming = 0;
};

MergeRoom room_to_merge(MPI_Comm comm, std::size_t total);

/// Each rank's `run` starts with its even_part of `total` values, sorted. Afterwards the master's
/// holds them all. A message holds at most `max_bytes`, which matters only for runs over 1 GiB.
void merge_up_tree(MPI_Comm comm, std::size_t total, std::int32_t* run, std::int32_t* incoming,
                   Merge merge, std::size_t max_bytes = max_bytes_per_call);

}  // namespace mpilab
