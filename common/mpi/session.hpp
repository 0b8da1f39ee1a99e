#pragma once

#include <mpi.h>

#include <functional>

#include "common/ranks.hpp"

namespace mpilab {

/// Runs `lab` between MPI_Init and MPI_Finalize and returns the exit status. It prints --help
/// and each error once. After InputError no other rank may be left waiting: see on_master.
int run_lab(int argc, char** argv, void (*lab)(MPI_Comm comm, int argc, char** argv));

/// Runs `step` on the master alone. If that throws InputError, all ranks end together.
/// The news travels by MPI_Scatter, the only collective that lab A may use.
void on_master(MPI_Comm comm, const std::function<void()>& step);

/// Thrown on the other ranks when one has an error to report.
struct FailedElsewhere {};

}  // namespace mpilab
