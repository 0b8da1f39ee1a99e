#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

void quicksort(int* a, int lo, int hi) {
  if (lo >= hi) return;
  int pivot = a[(lo + hi) / 2], i = lo, j = hi;
  while (i <= j) {
    while (a[i] < pivot) i++;
    while (a[j] > pivot) j--;
    if (i <= j) {
      int t = a[i];
      a[i++] = a[j];
      a[j--] = t;
    }
  }
  quicksort(a, lo, j);
  quicksort(a, i, hi);
}

/* merges b into a, frees a, and updates *na */
int* merge(int* a, int* na, int* b, int nb) {
  int* c = (int*)calloc(*na + nb, sizeof(int));
  int i = 0, j = 0, k = 0;
  while (i < *na && j < nb) c[k++] = a[i] <= b[j] ? a[i++] : b[j++];
  while (i < *na) c[k++] = a[i++];
  while (j < nb) c[k++] = b[j++];
  free(a);
  *na = k;
  return c;
}

void show(int* a, int n) {
  for (int i = 0; i < n; i++) printf("%d ", a[i]);
  printf("\n");
}

int main(int argc, char** argv) {
  int id, p, n = atoi(argv[1]);
  MPI_Status st;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &id);
  MPI_Comm_size(MPI_COMM_WORLD, &p);
  if (n % p != 0) {
    if (id == 0) printf("N must be divisible by the number of processes\n");
    MPI_Finalize();
    return 1;
  }

  int* data = (int*)malloc(n * sizeof(int));
  if (id == 0) {
    for (int i = 0; i < n; i++) data[i] = rand() % 99999 + 1;
    printf("Number of Elements is %d\nElements in the unsorted array:\n", n);
    show(data, n);
  }
  double t = MPI_Wtime();
  int have = n / p;
  int* chunk = (int*)malloc(have * sizeof(int));
  MPI_Scatter(data, have, MPI_INT, chunk, have, MPI_INT, 0, MPI_COMM_WORLD);
  quicksort(chunk, 0, have - 1);

  for (int step = 1; step < p; step *= 2) {
    if (id % (2 * step) != 0) {
      MPI_Send(chunk, have, MPI_INT, id - step, 0, MPI_COMM_WORLD);
      break;
    }
    if (id + step < p) {
      int got;
      MPI_Recv(data, n, MPI_INT, id + step, 0, MPI_COMM_WORLD, &st);
      MPI_Get_count(&st, MPI_INT, &got);
      chunk = merge(chunk, &have, data, got);
    }
  }
  t = MPI_Wtime() - t;

  if (id == 0) {
    printf("Total number of Elements given as input : %d\nSorted array is:\n", n);
    show(chunk, have);
    printf("Quicksort %d ints on %d procs: %f secs\n", n, p, t);
  }
  MPI_Finalize();
  return 0;
}
