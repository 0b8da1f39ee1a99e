// The ranks add up their shares of an area.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  double share = 0.1 * (rank + 1);
  double area = 0;
#ifdef FIXED
  MPI_Reduce(&share, &area, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
#else
  MPI_Reduce(&share, &area, 1, MPI_FLOAT, MPI_SUM, 0, MPI_COMM_WORLD);
#endif
  if (rank == 0) printf("the area is %g\n", area);
  MPI_Finalize();
}
