// The ranks halve their errors, step by step, until the total error is small.
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  double error = 1.0 + rank;
  double total = 100.0;
  while (total > 0.1) {
    usleep(10000);  // This stands for the work of one step.
    error /= 2;
#ifdef FIXED
    MPI_Allreduce(&error, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
#else
    MPI_Allreduce(&total, &error, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
#endif
  }
  if (rank == 0) printf("the total error is %g\n", total);
  MPI_Finalize();
}
