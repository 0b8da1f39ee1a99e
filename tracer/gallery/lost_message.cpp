// Rank 0 finds the highest of the workers' scores.
#include <mpi.h>

#include <cstdio>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  int score = 10 * rank;
  if (rank > 0) {
    MPI_Send(&score, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  } else {
    int best = 0;
#ifdef FIXED
    for (int worker = 1; worker < size; ++worker) {
#else
    for (int worker = 1; worker < size - 1; ++worker) {
#endif
      MPI_Recv(&score, 1, MPI_INT, worker, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      if (score > best) best = score;
    }
    std::printf("the best score is %d\n", best);
  }
  MPI_Finalize();
}
