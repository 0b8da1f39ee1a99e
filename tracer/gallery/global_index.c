// Each rank holds 2 numbers of a long list, and the ranks add up the whole list.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  int* part = calloc(2, sizeof(int));
  int sum = 0;
  for (int i = 0; i < 2; i++) part[i] = 2 * rank + i;
#ifdef FIXED
  for (int i = 0; i < 2; i++) sum += part[i];
#else
  for (int i = 2 * rank; i < 2 * rank + 2; i++) sum += part[i];
#endif
  int total = 0;
  MPI_Reduce(&sum, &total, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("the first %d numbers add up to %d\n", 2 * size, total);
  free(part);
  MPI_Finalize();
}
