// Each rank passes its number to the next one, round a ring.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  int left = (rank + size - 1) % size;
#ifdef FIXED
  int right = (rank + 1) % size;
#else
  int right = rank + 1;
#endif
  int got = 0;
  MPI_Sendrecv(&rank, 1, MPI_INT, right, 0, &got, 1, MPI_INT, left, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  printf("rank %d got %d\n", rank, got);
  MPI_Finalize();
}
