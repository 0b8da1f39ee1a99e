// Each rank of a ring averages its temperature with that of its left neighbour.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  double mine = 10.0 * rank;
  double left = 0;
  MPI_Request request;
  MPI_Irecv(&left, 1, MPI_DOUBLE, (rank + size - 1) % size, 0, MPI_COMM_WORLD, &request);
  MPI_Send(&mine, 1, MPI_DOUBLE, (rank + 1) % size, 0, MPI_COMM_WORLD);
#ifdef FIXED
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  double mean = (left + mine) / 2;
#else
  double mean = (mine + left) / 2;
  MPI_Wait(&request, MPI_STATUS_IGNORE);
#endif
  printf("rank %d has %g degrees\n", rank, mean);
  MPI_Finalize();
}
