// Rank 1 fetches a number from the window of rank 0.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  int number = rank == 0 ? 42 : 0;
  int copy = 0;
  MPI_Win window;
  MPI_Win_create(&number, sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
  MPI_Win_fence(0, window);
  if (rank == 1) MPI_Get(&copy, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
#ifdef FIXED
  MPI_Win_fence(0, window);
#else
  if (rank == 1) MPI_Win_fence(0, window);
#endif
  if (rank == 1) printf("rank 1 fetched %d\n", copy);
  MPI_Win_free(&window);
  MPI_Finalize();
}
