/* Lab 2 part A: histogram with flood and echo */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define MAXP 64
#define EXPLORE 1
#define ECHO 2

int rank, nprocs, width, height, total;
int* image;
int matrix[MAXP * MAXP], row[MAXP];
int hist[256];

void read_image(char* name) {
  char line[1024];
  int maxval;
  FILE* f = fopen(name, "r");
  if (f == NULL) {
    printf("cannot open %s\n", name);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  fgets(line, sizeof line, f); /* P2 */
  fgets(line, sizeof line, f);
  if (line[0] == '#') fgets(line, sizeof line, f);
  sscanf(line, "%d %d", &width, &height);
  fscanf(f, "%d", &maxval);
  total = width * height;
  image = (int*)malloc(total * sizeof(int));
  for (int i = 0; i < total; i++) fscanf(f, "%d", &image[i]);
  fclose(f);
}

void read_matrix(char* name) {
  FILE* f = fopen(name, "r");
  if (f == NULL) MPI_Abort(MPI_COMM_WORLD, 1);
  for (int i = 0; i < nprocs * nprocs; i++) fscanf(f, "%d", &matrix[i]);
  fclose(f);
}

int main(int argc, char** argv) {
  int counts[MAXP], displs[MAXP], buf[256];
  int i, j, parent = -1, waiting = 0, nreq = 0, hello = 0;
  MPI_Request req[MAXP];
  MPI_Status st;

  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &nprocs);
  int initiator = atoi(argv[3]);

  if (rank == 0) {
    read_image(argv[1]);
    read_matrix(argv[2]);
  }
  MPI_Bcast(&total, 1, MPI_INT, 0, MPI_COMM_WORLD);
  for (i = 0; i < nprocs; i++) {
    counts[i] = total / nprocs + (i < total % nprocs);
    displs[i] = i == 0 ? 0 : displs[i - 1] + counts[i - 1];
  }
  int* mine = (int*)malloc((counts[rank] + 1) * sizeof(int));
  MPI_Scatter(matrix, nprocs, MPI_INT, row, nprocs, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Scatterv(image, counts, displs, MPI_INT, mine, counts[rank], MPI_INT, 0, MPI_COMM_WORLD);
  for (i = 0; i < counts[rank]; i++) hist[mine[i]]++;

  /* whoever wakes me up is my parent */
  if (rank != initiator) {
    MPI_Recv(buf, 1, MPI_INT, MPI_ANY_SOURCE, EXPLORE, MPI_COMM_WORLD, &st);
    parent = st.MPI_SOURCE;
  }
  for (i = 0; i < nprocs; i++) {
    if (row[i] && i != parent) {
      MPI_Isend(&hello, 1, MPI_INT, i, EXPLORE, MPI_COMM_WORLD, &req[nreq++]);
      waiting++;
    }
  }
  /* children echo, the other neighbors explore me back */
  while (waiting > 0) {
    MPI_Recv(buf, 256, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &st);
    if (st.MPI_TAG == ECHO)
      for (j = 0; j < 256; j++) hist[j] += buf[j];
    waiting--;
  }
  for (i = 0; i < nreq; i++) MPI_Wait(&req[i], &st);

  if (rank != initiator) {
    MPI_Send(hist, 256, MPI_INT, parent, ECHO, MPI_COMM_WORLD);
  } else {
    FILE* out = fopen(argv[4], "w");
    for (i = 0; i < 256; i++) fprintf(out, "%d\n", hist[i]);
    fclose(out);
  }
  MPI_Finalize();
  return 0;
}
