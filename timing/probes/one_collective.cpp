// one_collective CALL BYTES
//
// For SimGrid's own trace, in which the messages from 1000 s onwards are those of one call.

#include <unistd.h>

#include <string>

#include "timing/probes/collective_call.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  if (argc != 3) MPI_Abort(MPI_COMM_WORLD, 2);
  mpilab::call_collective(MPI_COMM_WORLD, argv[1], 8);  // a first call may also set things up
  sleep(1000);
  mpilab::call_collective(MPI_COMM_WORLD, argv[1], std::stoi(argv[2]));
  MPI_Finalize();
}
