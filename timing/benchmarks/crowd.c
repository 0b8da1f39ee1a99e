/* crowd KIND ROUNDS: long runs for the replay to show. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static int total = 1;

static void swap_with(int dest, int source, int tag) {
  int got = 0;
  MPI_Sendrecv(&total, 1, MPI_INT, dest, tag, &got, 1, MPI_INT, source, tag, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  total = (total + got) % 1000;
}

/* Every rank sends to every other before it receives, so that all lies in one step. */
static void burst(int rank, int size) {
  for (int other = 1; other < size; ++other) {
    MPI_Send(&rank, 1, MPI_INT, (rank + other) % size, 0, MPI_COMM_WORLD);
  }
  for (int other = 1; other < size; ++other) {
    MPI_Recv(&total, 1, MPI_INT, (rank + other) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

int main(int argc, char** argv) {
  int rank = 0, size = 0, side = 1;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  while (side * side < size) ++side;
  const int row = rank - rank % side;
  const int east = row + (rank + 1) % side, west = row + (rank + side - 1) % side;
  const int south = (rank + side) % size, north = (rank + size - side) % size;
  for (int round = 0; round < atoi(argv[2]); ++round) {
    if (!strcmp(argv[1], "ring")) swap_with((rank + 1) % size, (rank + size - 1) % size, 0);
    if (!strcmp(argv[1], "burst")) burst(rank, size);
    if (!strcmp(argv[1], "torus")) {
      swap_with(east, west, 0);
      swap_with(west, east, 1);
      swap_with(south, north, 2);
      swap_with(north, south, 3);
    }
  }
  MPI_Finalize();
  return 0;
}
