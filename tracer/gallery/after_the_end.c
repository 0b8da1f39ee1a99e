// The ranks add up their numbers, and rank 0 prints the sum when all have finished.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  int sum = 0;
  MPI_Reduce(&rank, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
#ifdef FIXED
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
#else
  MPI_Finalize();
  MPI_Barrier(MPI_COMM_WORLD);  // Wait for the others.
#endif
  if (rank == 0) printf("the sum is %d\n", sum);
}
