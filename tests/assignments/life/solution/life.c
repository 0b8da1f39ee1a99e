// usage: life BOARD STEPS OUTPUT
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include "board.h"

static int rank, size, rows, columns;

static int first_row(int of) { return rows * of / size; }

static void step(char* now, char* next, int own) {
  int up = (rank + size - 1) % size, down = (rank + 1) % size;
  MPI_Request requests[4];
  MPI_Irecv(now, columns, MPI_CHAR, up, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(now + (own + 1) * columns, columns, MPI_CHAR, down, 1, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend(now + own * columns, columns, MPI_CHAR, down, 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend(now + columns, columns, MPI_CHAR, up, 1, MPI_COMM_WORLD, &requests[3]);
  for (int r = 2; r < own; r++) update_row(now + r * columns, next + r * columns, columns);
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  update_row(now + columns, next + columns, columns);
  update_row(now + own * columns, next + own * columns, columns);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  char* board = rank == 0 ? read_board(argv[1], &rows, &columns) : NULL;
  MPI_Bcast(&rows, 1, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Bcast(&columns, 1, MPI_INT, 0, MPI_COMM_WORLD);
  int counts[size], starts[size];
  for (int r = 0; r < size; r++) {
    starts[r] = first_row(r) * columns;
    counts[r] = first_row(r + 1) * columns - starts[r];
  }
  int cells = counts[rank];
  char *now = malloc(cells + 2 * columns), *next = malloc(cells + 2 * columns);
  MPI_Scatterv(board, counts, starts, MPI_CHAR, now + columns, cells, MPI_CHAR, 0, MPI_COMM_WORLD);
  double start = MPI_Wtime();
  for (int steps = atoi(argv[2]); steps > 0; steps--) {
    step(now, next, cells / columns);
    char* older = now;
    now = next;
    next = older;
  }
  MPI_Gatherv(now + columns, cells, MPI_CHAR, board, counts, starts, MPI_CHAR, 0, MPI_COMM_WORLD);
  if (rank == 0) write_board(argv[3], board, rows, columns);
  if (rank == 0) printf("time %f\n", MPI_Wtime() - start);
  MPI_Finalize();
  return 0;
}
