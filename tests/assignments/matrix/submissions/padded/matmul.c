#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include "matio.h"

int main(int argc, char** argv) {
  int id, p, M, K, N;
  double *A = NULL, *B = NULL, *C = NULL;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &id);
  MPI_Comm_size(MPI_COMM_WORLD, &p);
  B = read_matrix(argv[2], &K, &N);
  if (id == 0) A = read_matrix(argv[1], &M, &K);
  MPI_Bcast(&M, 1, MPI_INT, 0, MPI_COMM_WORLD);
  int share = (M + p - 1) / p;
  if (id == 0) {
    A = realloc(A, sizeof(double[share * p][K]));
    memset(A + M * K, 0, sizeof(double) * (share * p - M) * K);
    C = malloc(sizeof(double[share * p][N]));
  }
  double in[share][K], out[share][N];
  MPI_Scatter(A, share * K, MPI_DOUBLE, in, share * K, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  memset(out, 0, sizeof out);
  for (int l = 0; l < K; l++)
    for (int i = 0; i < share; i++)
      for (int j = 0; j < N; j++) out[i][j] += in[i][l] * B[l * N + j];
  MPI_Gather(out, share * N, MPI_DOUBLE, C, share * N, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  if (id == 0) write_matrix(argv[3], C, M, N);
  MPI_Finalize();
  return 0;
}
