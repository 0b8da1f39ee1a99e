// Rank 0 tells all ranks how many steps to take.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  int steps = 0;
  if (rank == 0) {
    steps = 100;
    MPI_Bcast(&steps, 1, MPI_INT, 0, MPI_COMM_WORLD);  // Rank 0 sends.
  } else {
#ifdef FIXED
    MPI_Bcast(&steps, 1, MPI_INT, 0, MPI_COMM_WORLD);
#else
    MPI_Recv(&steps, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#endif
  }
  printf("rank %d takes %d steps\n", rank, steps);
  MPI_Finalize();
}
