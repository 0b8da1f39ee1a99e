// Rank 0 tells all ranks the number of steps, and gives rank 1 a starting value too.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  int steps = rank == 0 ? 100 : 0;
  int start = rank == 0 ? 7 : 0;
  if (rank == 1) MPI_Recv(&start, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#ifdef FIXED
  if (rank == 0) MPI_Send(&start, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
#endif
  MPI_Bcast(&steps, 1, MPI_INT, 0, MPI_COMM_WORLD);
#ifndef FIXED
  if (rank == 0) MPI_Send(&start, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
#endif
  if (rank == 1) printf("%d steps from %d\n", steps, start);
  MPI_Finalize();
}
