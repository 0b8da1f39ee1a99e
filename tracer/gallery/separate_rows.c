// Rank 0 sends a matrix of 2 rows and 3 columns to rank 1.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  if (rank == 0) {
    int* rows[2];
    for (int i = 0; i < 2; i++) {
      rows[i] = malloc(3 * sizeof(int));
      for (int j = 0; j < 3; j++) rows[i][j] = 10 * i + j;
    }
#ifdef FIXED
    int block[2 * 3];
    for (int k = 0; k < 2 * 3; k++) block[k] = rows[k / 3][k % 3];
    MPI_Send(block, 2 * 3, MPI_INT, 1, 0, MPI_COMM_WORLD);
#else
    MPI_Send(&rows[0][0], 2 * 3, MPI_INT, 1, 0, MPI_COMM_WORLD);
#endif
    for (int i = 0; i < 2; i++) free(rows[i]);
  } else if (rank == 1) {
    int matrix[2][3];
    MPI_Recv(matrix, 2 * 3, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    printf("the last entry is %d\n", matrix[1][2]);
  }
  MPI_Finalize();
}
