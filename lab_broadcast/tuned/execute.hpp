#pragma once

#include <mpi.h>

#include <cstddef>

#include "../schedule.hpp"
#include "common/ranks.hpp"

namespace mpilab {

/// This rank's number in a schedule, which counts from the root.
inline int rank_from_root(MPI_Comm comm, int root) {
  return (rank_in(comm) - root + size_of(comm)) % size_of(comm);
}

/// Copies the root's `data` to every rank. Each gives the schedule of its rank_from_root.
void execute_broadcast(MPI_Comm comm, const BroadcastSchedule& schedule, int root, void* data,
                       std::size_t bytes, std::size_t max_bytes = max_bytes_per_call);

}  // namespace mpilab
