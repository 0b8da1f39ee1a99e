// Rank 0 tells all ranks how many steps to take.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  int steps = rank == 0 ? 100 : 0;
#ifdef FIXED
  MPI_Bcast(&steps, 1, MPI_INT, 0, MPI_COMM_WORLD);
#else
  PMPI_Bcast(&steps, 1, MPI_INT, 0, MPI_COMM_WORLD);
#endif
  printf("rank %d takes %d steps\n", rank, steps);
  MPI_Finalize();
}
