#pragma once

#include <mpi.h>

#include <cstddef>
#include <vector>

#include "common/partition.hpp"

namespace mpilab {

/// How an array on the master is shared out.
struct Layout {
  std::size_t total = 0;
  Range mine;
  std::vector<Range> parts;  // every rank's, on the master only
};

/// Tells each rank its own part. The master gives `parts`, which cover the array in rank order.
Layout scatter_layout(MPI_Comm comm, std::vector<Range> parts);

/// Copies each rank's part of `whole` into its `chunk`. The master's part stays where it is, so
/// `chunk` is ignored there, as `whole` is on the other ranks. One call moves at most `max_bytes`,
/// which matters only for an array of over 1 GiB.
void scatter_items(MPI_Comm comm, const Layout& layout, const void* whole, void* chunk,
                   MPI_Datatype type, std::size_t max_bytes = max_bytes_per_call);

}  // namespace mpilab
