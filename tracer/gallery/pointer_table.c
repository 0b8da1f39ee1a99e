// Rank 0 sends a matrix of 2 rows and 2 columns to rank 1.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  if (rank == 0) {
    int block[2 * 2] = {1, 2, 3, 4};
    int* rows[2] = {&block[0], &block[2]};  // This lets us write rows[i][j].
#ifdef FIXED
    MPI_Send(&rows[0][0], 2 * 2, MPI_INT, 1, 0, MPI_COMM_WORLD);
#else
    MPI_Send(rows, 2 * 2, MPI_INT, 1, 0, MPI_COMM_WORLD);
#endif
  } else if (rank == 1) {
    int matrix[2][2];
    MPI_Recv(matrix, 2 * 2, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    printf("the last entry is %d\n", matrix[1][1]);
  }
  MPI_Finalize();
}
