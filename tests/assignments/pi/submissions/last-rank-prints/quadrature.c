#include <mpi.h>
#include <stdio.h>

int id, p, n;
long double mine, all;

int main(int argc, char** argv) {
  MPI_Init(NULL, NULL);
  MPI_Comm_rank(MPI_COMM_WORLD, &id);
  MPI_Comm_size(MPI_COMM_WORLD, &p);
  sscanf(argv[1], "%d", &n);
  MPI_Barrier(MPI_COMM_WORLD);
  double t = -MPI_Wtime();
  int count = n / p + (id < n % p);
  int first = id * (n / p) + (id < n % p ? id : n % p);
  for (int i = first + count; i > first; i--) {
    long double x = (i - 0.5L) / n;
    mine += 1 / (1 + x * x);
  }
  MPI_Reduce(&mine, &all, 1, MPI_LONG_DOUBLE, MPI_SUM, p - 1, MPI_COMM_WORLD);
  if (id == p - 1) printf("Time taken %g s\npi=%.10Lf\n", t + MPI_Wtime(), 4 * all / n);
  MPI_Finalize();
}
