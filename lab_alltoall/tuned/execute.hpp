#pragma once

#include <mpi.h>

#include <cstddef>

#include "../schedule.hpp"
#include "common/partition.hpp"

namespace mpilab {

/// Fills the output area of `memory`, which has `schedule.memory` bytes and starts with the input.
void execute_alltoall(MPI_Comm comm, const AlltoallSchedule& schedule, std::byte* memory,
                      std::size_t max_bytes = max_bytes_per_call);

}  // namespace mpilab
