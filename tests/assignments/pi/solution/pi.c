// Pi by the midpoint rule on 4 / (1 + x^2). Usage: pi INTERVALS
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  long n = atol(argv[1]);
  double start = MPI_Wtime(), h = 1.0 / n, sum = 0, total = 0;

  // BEGIN SOLUTION 1: Sum this rank's share of the intervals, and reduce to rank 0.
  for (long i = rank; i < n; i += size) {
    double x = (i + 0.5) * h;
    sum += 4 / (1 + x * x);
  }
  MPI_Reduce(&sum, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  // END SOLUTION

  if (rank == 0) {
    printf("pi = %.12f\n", total * h);
    printf("time: %f\n", MPI_Wtime() - start);
  }
  MPI_Finalize();
  return 0;
}
