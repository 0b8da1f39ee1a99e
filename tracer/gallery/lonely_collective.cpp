// Rank 0 prints the sum of all ranks' numbers.
#include <mpi.h>

#include <cstdio>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  int sum = 0;
#ifdef FIXED
  MPI_Reduce(&rank, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
#else
  if (rank == 0) MPI_Reduce(&rank, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
#endif
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 0) std::printf("the sum is %d\n", sum);
  MPI_Finalize();
}
