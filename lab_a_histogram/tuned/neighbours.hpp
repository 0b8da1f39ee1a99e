#pragma once

#include <mpi.h>

#include <cstdint>
#include <vector>

namespace mpilab {

/// Gives each rank its own row of the master's adjacency matrix, as a list of neighbours.
std::vector<int> scatter_neighbours(MPI_Comm comm, const std::vector<std::uint8_t>& matrix);

}  // namespace mpilab
