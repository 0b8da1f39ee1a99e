// Rank 1 sends each result to rank 0, and works out the next one in the meantime.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  int result = 0;
  if (rank == 1) {
    MPI_Request request = MPI_REQUEST_NULL;
    for (int step = 1; step <= 3; step++) {
#ifdef FIXED
      int next = step * step;
      MPI_Wait(&request, MPI_STATUS_IGNORE);
      result = next;
#else
      result = step * step;
      MPI_Wait(&request, MPI_STATUS_IGNORE);
#endif
      MPI_Isend(&result, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  } else if (rank == 0) {
    for (int step = 1; step <= 3; step++) {
      MPI_Recv(&result, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      printf("result %d is %d\n", step, result);
    }
  }
  MPI_Finalize();
}
