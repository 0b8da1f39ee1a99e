// C = A B on one processor. Usage: serial A B C
#include <stdlib.h>

#include "matio.h"

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  int m, k, n;
  double *a = read_matrix(argv[1], &m, &k), *b = read_matrix(argv[2], &k, &n);
  double* c = calloc(m * n, sizeof(double));
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int l = 0; l < k; l++) c[i * n + j] += a[i * k + l] * b[l * n + j];
  write_matrix(argv[3], c, m, n);
  return 0;
}
