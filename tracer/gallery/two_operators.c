// Rank 0 finds the longest time that any worker took.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  double longest = 0;
  if (rank == 0) {
    double idle = 0;
    MPI_Reduce(&idle, &longest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
    printf("the slowest worker took %g s\n", longest);
  } else {
    double seconds = 1.5 * rank;
#ifdef FIXED
    MPI_Reduce(&seconds, NULL, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
#else
    MPI_Reduce(&seconds, NULL, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
#endif
  }
  MPI_Finalize();
}
