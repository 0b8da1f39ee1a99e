#include <mpi.h>
#include <stdlib.h>
#include "matio.h"

#define WORLD MPI_COMM_WORLD
static int m, k, n, size;

static int first(int rank) { return m * rank / size; }
static int rows(int rank) { return first(rank + 1) - first(rank); }

static void multiply(const double* a, const double* b, double* c, int count) {
  for (int i = 0; i < count; i++)
    for (int j = 0; j < n; j++) {
      double dot = 0;
      for (int l = 0; l < k; l++) dot += a[i * k + l] * b[l * n + j];
      c[i * n + j] = dot;
    }
}

static void master(char** paths) {
  double *a = read_matrix(paths[0], &m, &k), *b = read_matrix(paths[1], &k, &n);
  double* c = malloc(m * n * sizeof *c);
  int shape[3] = {m, k, n};
  for (int r = 1; r < size; r++) {
    MPI_Send(shape, 3, MPI_INT, r, 0, WORLD);
    MPI_Send(a + first(r) * k, rows(r) * k, MPI_DOUBLE, r, 1, WORLD);
    MPI_Send(b, k * n, MPI_DOUBLE, r, 2, WORLD);
  }
  multiply(a, b, c, rows(0));
  for (int r = 1; r < size; r++)
    MPI_Recv(c + first(r) * n, rows(r) * n, MPI_DOUBLE, r, 3, WORLD, MPI_STATUS_IGNORE);
  write_matrix(paths[2], c, m, n);
}

static void helper(int rank) {
  int shape[3];
  MPI_Recv(shape, 3, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
  m = shape[0], k = shape[1], n = shape[2];
  int count = rows(rank);
  double *a = malloc(count * k * sizeof *a), *b = malloc(k * n * sizeof *b);
  double* c = malloc(count * n * sizeof *c);
  MPI_Recv(a, count * k, MPI_DOUBLE, 0, 1, WORLD, MPI_STATUS_IGNORE);
  MPI_Recv(b, k * n, MPI_DOUBLE, 0, 2, WORLD, MPI_STATUS_IGNORE);
  multiply(a, b, c, count);
  MPI_Send(c, count * n, MPI_DOUBLE, 0, 3, WORLD);
}

int main(int argc, char** argv) {
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  if (rank == 0)
    master(argv + 1);
  else
    helper(rank);
  MPI_Finalize();
}
