// Rank 1 makes a table of squares, and sends it to rank 0 without blocking.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  if (rank == 1) {
    int* squares = malloc(8 * sizeof(int));
    for (int i = 0; i < 8; i++) squares[i] = i * i;
    MPI_Request request;
    MPI_Isend(squares, 8, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
#ifdef FIXED
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    free(squares);
#else
    free(squares);  // The table has been sent.
    MPI_Wait(&request, MPI_STATUS_IGNORE);
#endif
  } else if (rank == 0) {
    int table[8];
    MPI_Recv(table, 8, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    printf("the last square is %d\n", table[7]);
  }
  MPI_Finalize();
}
