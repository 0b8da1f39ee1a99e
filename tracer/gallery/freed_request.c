// Rank 0 gets a number from rank 1 without blocking.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  int number = 42 * rank;
  if (rank == 0) {
    MPI_Request request;
    MPI_Irecv(&number, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
#ifdef FIXED
    MPI_Wait(&request, MPI_STATUS_IGNORE);
#else
    MPI_Request_free(&request);
#endif
    printf("rank 0 got %d\n", number);
  } else if (rank == 1) {
    MPI_Send(&number, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  MPI_Finalize();
}
