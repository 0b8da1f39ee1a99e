// The ranks share out 10 items, and rank 0 gives up if any item was left out.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  int items = 10;
  int mine = items / size;
#ifdef FIXED
  if (rank < items % size) mine++;
#endif
  int done = 0;
  MPI_Reduce(&mine, &done, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0 && done != items) {
    fprintf(stderr, "only %d of %d items were done\n", done, items);
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
  MPI_Finalize();
}
