// C = A B, with the rows of A and C shared out. Usage: matmul A B C
#include <mpi.h>
#include <stdlib.h>

#include "matio.h"

int main(int argc, char** argv) {
  int rank, size, dims[3];
  double *a = NULL, *b = NULL, *c = NULL;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (rank == 0) {
    a = read_matrix(argv[1], &dims[0], &dims[1]);
    b = read_matrix(argv[2], &dims[1], &dims[2]);
    c = calloc(dims[0] * dims[2], sizeof(double));
  }
  MPI_Bcast(dims, 3, MPI_INT, 0, MPI_COMM_WORLD);
  int m = dims[0], k = dims[1], n = dims[2];

  // BEGIN SOLUTION 1: Give each rank B and some rows of A, multiply, and collect C.
  int a_count[size], a_start[size], c_count[size], c_start[size];
  for (int r = 0; r < size; r++) {
    int first = m * r / size, rows = m * (r + 1) / size - first;
    a_count[r] = rows * k, a_start[r] = first * k;
    c_count[r] = rows * n, c_start[r] = first * n;
  }
  int rows = a_count[rank] / k;
  double* my_a = malloc(sizeof(double) * rows * k);
  double* my_c = calloc(rows * n, sizeof(double));
  if (rank != 0) b = malloc(sizeof(double) * k * n);
  MPI_Bcast(b, k * n, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  MPI_Scatterv(a, a_count, a_start, MPI_DOUBLE, my_a, rows * k, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  for (int i = 0; i < rows; i++)
    for (int l = 0; l < k; l++)
      for (int j = 0; j < n; j++) my_c[i * n + j] += my_a[i * k + l] * b[l * n + j];
  MPI_Gatherv(my_c, rows * n, MPI_DOUBLE, c, c_count, c_start, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  // END SOLUTION

  if (rank == 0) write_matrix(argv[3], c, m, n);
  MPI_Finalize();
  return 0;
}
