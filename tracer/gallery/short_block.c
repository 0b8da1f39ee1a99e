// Four ranks work out 7 squares, so the last rank has only one. Rank 0 gathers them all.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  int count = rank == 3 ? 1 : 2;
  int mine[2] = {0};
  for (int i = 0; i < count; i++) mine[i] = (2 * rank + i) * (2 * rank + i);
  int squares[8] = {0};
#ifdef FIXED
  int counts[4] = {2, 2, 2, 1};
  int starts[4] = {0, 2, 4, 6};
  MPI_Gatherv(mine, count, MPI_INT, squares, counts, starts, MPI_INT, 0, MPI_COMM_WORLD);
#else
  MPI_Gather(mine, count, MPI_INT, squares, 2, MPI_INT, 0, MPI_COMM_WORLD);
#endif
  if (rank == 0) printf("the last square is %d\n", squares[6]);
  MPI_Finalize();
}
