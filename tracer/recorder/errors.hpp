// What MPI says of an error, with the call and its arguments.
#pragma once

#include <mpi.h>

#include "tracer/recorder/handles.hpp"

namespace mpilab::tracer {

/// Puts the tracer's own handler in the place of MPI_ERRORS_ARE_FATAL.
void catch_fatal_errors();
void catch_fatal_errors(MPI_Win window);

void note_returned_error(Invocation& call, int code);
/// Writes those of the current call into the header. A signal handler may call it.
void note_arguments();

namespace handlers {

int set_handler(Invocation& call, Kind kind, MPI_Errhandler& handler);
int get_handler(Invocation& call, MPI_Errhandler* handler);

}  // namespace handlers
}  // namespace mpilab::tracer
