// The ranks add up their counts, and rank 0 keeps the sum in place of its own count.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  int count = rank + 1;
#ifdef FIXED
  MPI_Reduce(rank == 0 ? MPI_IN_PLACE : &count, rank == 0 ? &count : NULL, 1, MPI_INT, MPI_SUM, 0,
             MPI_COMM_WORLD);
#else
  MPI_Reduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
#endif
  if (rank == 0) printf("the sum is %d\n", count);
  MPI_Finalize();
}
