// Rank 0 broadcasts the first column of a matrix.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  int matrix[3][3] = {{0}};
  if (rank == 0) matrix[2][0] = 7;
  MPI_Datatype column;
  MPI_Type_vector(3, 1, 3, MPI_INT, &column);
  MPI_Type_commit(&column);
  MPI_Bcast(matrix, 1, column, 0, MPI_COMM_WORLD);
#ifdef FIXED
  MPI_Type_free(&column);
#endif
  printf("on rank %d the column ends with %d\n", rank, matrix[2][0]);
  MPI_Finalize();
}
