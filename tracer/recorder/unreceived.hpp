// A newer MPICH aborts in MPI_Finalize over a message that nobody received, but only if it happens
// to have arrived. The analysis names every such message, so they are cleared away, and a run ends
// in the same way each time. Under another MPI these functions do nothing.
#pragma once

namespace mpilab::tracer {

/// Every rank calls it just after MPI_Init.
void prepare_to_discard();

/// Every rank calls it just before MPI_Finalize. It waits for the others, as that call would.
void discard_unreceived();

}  // namespace mpilab::tracer
