#include "tracer/recorder/unreceived.hpp"

#include <mpi.h>
#include <unistd.h>

namespace mpilab::tracer {
namespace {

#if defined(MPICH_NUMVERSION) && MPICH_NUMVERSION >= 40100000
constexpr bool aborts_over_unreceived = true;
#else
constexpr bool aborts_over_unreceived = false;
#endif

/// A barrier on MPI_COMM_WORLD could be taken for one of the program's own.
MPI_Comm last_meeting = MPI_COMM_NULL;

void wait_until_all_have_sent() {
  MPI_Request barrier = MPI_REQUEST_NULL;
  PMPI_Ibarrier(last_meeting, &barrier);
  int done = 0;
  while (PMPI_Test(&barrier, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0) usleep(200);
  PMPI_Comm_free(&last_meeting);
}

}  // namespace

void prepare_to_discard() {
  if (aborts_over_unreceived) PMPI_Comm_dup(MPI_COMM_WORLD, &last_meeting);
}

void discard_unreceived() {
  if (!aborts_over_unreceived || last_meeting == MPI_COMM_NULL) return;
  wait_until_all_have_sent();
  while (true) {
    int found = 0;
    PMPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    if (found == 0) return;
    PMPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);  // it will not fit
    PMPI_Recv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

}  // namespace mpilab::tracer
