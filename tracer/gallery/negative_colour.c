// The workers get a communicator of their own, which leaves out rank 0.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

#ifdef FIXED
  int colour = rank == 0 ? MPI_UNDEFINED : 0;
#else
  int colour = rank == 0 ? -1 : 0;
#endif
  MPI_Comm workers;
  MPI_Comm_split(MPI_COMM_WORLD, colour, rank, &workers);
  if (workers != MPI_COMM_NULL) {
    printf("rank %d is a worker\n", rank);
    MPI_Comm_free(&workers);
  }
  MPI_Finalize();
}
