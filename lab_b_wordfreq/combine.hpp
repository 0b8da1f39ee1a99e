#pragma once

#include <mpi.h>

namespace mpilab {

// On rank 0, both return the sum of every rank's `count`. The other ranks get nothing of use.
long sum_by_reduce(MPI_Comm comm, long count);
long sum_round_ring(MPI_Comm comm, long count);

}  // namespace mpilab
