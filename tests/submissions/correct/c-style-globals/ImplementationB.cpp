/* Lab 2 part B */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define MAXWORDS 130000
#define LEN 16

char words[MAXWORDS + 64][LEN]; /* the spare empty slots pad the last chunk */
char mine[MAXWORDS][LEN];
int nwords, rank, nprocs;

void read_words(char* name) {
  char cur[LEN];
  int c, n = 0;
  FILE* f = fopen(name, "r");
  if (f == NULL) MPI_Abort(MPI_COMM_WORLD, 1);
  do {
    c = fgetc(f);
    if (c >= 'A' && c <= 'z') {
      if (n < LEN) cur[n++] = c;
    } else {
      if (n > 0 && n < LEN && nwords < MAXWORDS) memcpy(words[nwords++], cur, n);
      n = 0;
    }
  } while (c != EOF);
  fclose(f);
}

int main(int argc, char** argv) {
  int count = 0, total = 0;
  double start = 0, end = 0;
  MPI_Status st;

  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &nprocs);

  if (rank == 0) {
    read_words(argv[1]);
    start = MPI_Wtime();
  }
  MPI_Bcast(&nwords, 1, MPI_INT, 0, MPI_COMM_WORLD);
  int chunk = (nwords + nprocs - 1) / nprocs;
  MPI_Scatter(words, chunk * LEN, MPI_CHAR, mine, chunk * LEN, MPI_CHAR, 0, MPI_COMM_WORLD);
  for (int i = 0; i < chunk; i++)
    if (strcmp(mine[i], argv[2]) == 0) count++;

  if (strcmp(argv[3], "b1") == 0) {
    MPI_Reduce(&count, &total, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  } else {
    int next = (rank + 1) % nprocs;
    int prev = (rank + nprocs - 1) % nprocs;
    if (rank == 0) {
      MPI_Send(&count, 1, MPI_INT, next, 0, MPI_COMM_WORLD);
      MPI_Recv(&total, 1, MPI_INT, prev, 0, MPI_COMM_WORLD, &st);
    } else {
      MPI_Recv(&total, 1, MPI_INT, prev, 0, MPI_COMM_WORLD, &st);
      total += count;
      MPI_Send(&total, 1, MPI_INT, next, 0, MPI_COMM_WORLD);
    }
  }

  if (rank == 0) {
    end = MPI_Wtime();
    printf("Word Frequency: %s -> %d\n", argv[2], total);
    printf("time: %f\n", end - start);
  }
  MPI_Finalize();
  return 0;
}
