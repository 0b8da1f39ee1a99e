// Communicates behind the tracer's back.
#include <mpi.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  PMPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
}
