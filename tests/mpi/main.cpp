#include <mpi.h>

int run_catch(int argc, char** argv);

// Every send in these tests is synchronous, so code that relies on buffering hangs and fails.
int MPI_Send(const void* data, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm) {
  return PMPI_Ssend(data, count, type, dest, tag, comm);
}

int MPI_Isend(const void* data, int count, MPI_Datatype type, int dest, int tag, MPI_Comm comm,
              MPI_Request* request) {
  return PMPI_Issend(data, count, type, dest, tag, comm, request);
}

// Use CHECK in these tests: a rank that leaves a test early would keep the others waiting.
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const int status = run_catch(argc, argv);
  MPI_Finalize();
  return status == 0 ? 0 : 1;
}
