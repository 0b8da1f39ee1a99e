#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static double f(double x) { return 4.0 / (1.0 + x * x); }

static double integrate(long from, long to, long n) {
  double area = 0.0;
  while (from < to) area += f((from++ + 0.5) / n) / n;
  return area;
}

int main(int argc, char* argv[]) {
  int me, procs;
  long n = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_size(MPI_COMM_WORLD, &procs);
  MPI_Comm_rank(MPI_COMM_WORLD, &me);
  if (me == 0) n = strtol(argv[1], NULL, 10);
  MPI_Bcast(&n, 1, MPI_LONG, 0, MPI_COMM_WORLD);
  double area = integrate(n * me / procs, n * (me + 1) / procs, n);
  MPI_Reduce(me ? &area : MPI_IN_PLACE, &area, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  if (me == 0) printf("pi = %.15e\n", area);
  return MPI_Finalize();
}
