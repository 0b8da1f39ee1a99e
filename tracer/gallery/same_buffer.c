// Each rank of a ring passes its token to the right, and takes a new one from the left.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  int left = (rank + size - 1) % size;
  int right = (rank + 1) % size;
  int token = 100 + rank;
#ifdef FIXED
  MPI_Sendrecv_replace(&token, 1, MPI_INT, right, 0, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#else
  MPI_Sendrecv(&token, 1, MPI_INT, right, 0, &token, 1, MPI_INT, left, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
#endif
  printf("rank %d has token %d\n", rank, token);
  MPI_Finalize();
}
