// Rank 1 sends rank 0 a sign of life in each of two steps, with one persistent request.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  int alive = 1;
  if (rank == 1) {
    MPI_Request request;
    MPI_Send_init(&alive, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    for (int step = 0; step < 2; step++) {
      MPI_Start(&request);
#ifdef FIXED
      MPI_Wait(&request, MPI_STATUS_IGNORE);
#endif
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
  } else if (rank == 0) {
    for (int step = 0; step < 2; step++) {
      MPI_Recv(&alive, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      printf("rank 1 is alive in step %d\n", step);
    }
  }
  MPI_Finalize();
}
