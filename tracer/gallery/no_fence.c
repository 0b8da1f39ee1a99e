// Rank 1 puts a number into the window of rank 0.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  int inbox = 0;
  int number = 42;
  MPI_Win window;
  MPI_Win_create(&inbox, sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &window);
#ifdef FIXED
  MPI_Win_fence(0, window);
#endif
  if (rank == 1) MPI_Put(&number, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
  MPI_Win_fence(0, window);
  if (rank == 0) printf("rank 0 got %d\n", inbox);
  MPI_Win_free(&window);
  MPI_Finalize();
}
