// Each of 4 ranks puts its score into its own place in a table on rank 0.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  int table[4] = {0};
  int score = 10 * rank;
#ifdef FIXED
  MPI_Aint length = 4 * sizeof(int);
#else
  MPI_Aint length = 4;
#endif
  MPI_Win window;
  MPI_Win_create(table, length, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_fence(0, window);
  MPI_Put(&score, 1, MPI_INT, 0, rank, 1, MPI_INT, window);
  MPI_Win_fence(0, window);
  if (rank == 0) printf("the last score is %d\n", table[3]);
  MPI_Win_free(&window);
  MPI_Finalize();
}
