// Each rank adds its hits to a total in the window of rank 0.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  int total = 0;
  int hits = 10 + rank;
  MPI_Win window;
  MPI_Win_create(&total, sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_fence(0, window);
#ifdef FIXED
  MPI_Accumulate(&hits, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, window);
#else
  MPI_Put(&hits, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
#endif
  MPI_Win_fence(0, window);
  if (rank == 0) printf("the total is %d\n", total);
  MPI_Win_free(&window);
  MPI_Finalize();
}
