// Rank 0 sends a task to each of three workers without blocking.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  int tasks[3] = {10, 20, 30};
  if (rank == 0) {
#ifdef FIXED
    MPI_Request requests[3];
    MPI_Status statuses[3];
    for (int i = 0; i < 3; i++) {
      MPI_Isend(&tasks[i], 1, MPI_INT, i + 1, 0, MPI_COMM_WORLD, &requests[i]);
    }
    MPI_Waitall(3, requests, statuses);
#else
    MPI_Request request;
    for (int i = 0; i < 3; i++) {
      MPI_Isend(&tasks[i], 1, MPI_INT, i + 1, 0, MPI_COMM_WORLD, &request);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
#endif
  } else if (rank <= 3) {
    int task = 0;
    MPI_Recv(&task, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    printf("rank %d works on task %d\n", rank, task);
  }
  MPI_Finalize();
}
