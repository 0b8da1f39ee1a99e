// Rank 1 reports to rank 0 after each of three steps, with one persistent request.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  int progress = 0;
  if (rank == 1) {
    MPI_Request request;
    MPI_Send_init(&progress, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    for (int step = 1; step <= 3; step++) {
      progress = step;
#ifdef FIXED
      MPI_Start(&request);
#endif
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
  } else if (rank == 0) {
    for (int step = 1; step <= 3; step++) {
      MPI_Recv(&progress, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      printf("rank 1 has done step %d\n", progress);
    }
  }
  MPI_Finalize();
}
