// Rank 0 collects a score from ranks 1 and 2 without blocking.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  if (rank == 0) {
    int scores[2] = {0, 0};
    MPI_Request requests[2];
    MPI_Status statuses[2];
    for (int i = 0; i < 2; i++) {
#ifdef FIXED
      MPI_Irecv(&scores[i], 1, MPI_INT, i + 1, 0, MPI_COMM_WORLD, &requests[i]);
#else
      MPI_Irecv(scores, 1, MPI_INT, i + 1, 0, MPI_COMM_WORLD, &requests[i]);
#endif
    }
    MPI_Waitall(2, requests, statuses);
    printf("the scores are %d and %d\n", scores[0], scores[1]);
  } else if (rank <= 2) {
    int score = 10 * rank;
    MPI_Send(&score, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  MPI_Finalize();
}
