#pragma once

#include <mpi.h>

#include <cstddef>

#include "common/partition.hpp"
#include "word_table.hpp"

namespace mpilab {

// Both return the sum of every rank's table on the master, and nothing of use elsewhere.

WordTable sum_tables_by_reduce(MPI_Comm comm, const WordTable& mine,
                               std::size_t max_bytes = max_bytes_per_call);
WordTable sum_tables_round_ring(MPI_Comm comm, const WordTable& mine,
                                std::size_t max_bytes = max_bytes_per_call);

}  // namespace mpilab
