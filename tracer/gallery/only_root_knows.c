// The ranks count themselves, and each one reports failure if the count is wrong.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  int one = 1;
  int count = 0;
#ifdef FIXED
  MPI_Allreduce(&one, &count, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
#else
  MPI_Reduce(&one, &count, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
#endif
  if (rank == 0) printf("there are %d ranks\n", count);
  MPI_Finalize();
  return count == size ? 0 : 1;
}
