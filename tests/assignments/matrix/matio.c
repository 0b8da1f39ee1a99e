#include "matio.h"

#include <stdio.h>
#include <stdlib.h>

static void fail(const char* path) {
  fprintf(stderr, "cannot use %s\n", path);
  exit(1);
}

double* read_matrix(const char* path, int* rows, int* cols) {
  FILE* file = fopen(path, "r");
  if (!file || fscanf(file, "%d %d", rows, cols) != 2) fail(path);
  double* entries = malloc(sizeof(double) * *rows * *cols);
  for (int i = 0; i < *rows * *cols; i++)
    if (fscanf(file, "%lf", &entries[i]) != 1) fail(path);
  fclose(file);
  return entries;
}

void write_matrix(const char* path, const double* entries, int rows, int cols) {
  FILE* file = fopen(path, "w");
  if (!file) fail(path);
  fprintf(file, "%d %d\n", rows, cols);
  for (int i = 0; i < rows * cols; i++)
    fprintf(file, "%.6f%c", entries[i], (i + 1) % cols ? ' ' : '\n');
  fclose(file);
}
