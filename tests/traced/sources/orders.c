// Rank 0 takes one number from each other rank. The argument says how, and what it does with them.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char* how;
static int is(const char* name) { return strcmp(how, name) == 0; }

static int take(int source, int* value) {
  MPI_Status status;
  MPI_Recv(value, 1, MPI_INT, source, 0, MPI_COMM_WORLD, &status);  // the receive
  return status.MPI_SOURCE;
}

static void master(int size, const char* file) {
  int factor = 1, values[8], value, total = 0;
  MPI_Request requests[8];
  if (is("input") && scanf("%d", &factor) != 1) MPI_Abort(MPI_COMM_WORLD, 1);
  for (int worker = 1; is("waitany") && worker < size; ++worker) {
    MPI_Irecv(&values[worker - 1], 1, MPI_INT, worker, 0, MPI_COMM_WORLD, &requests[worker - 1]);
  }
  for (int nth = 1; nth < size; ++nth) {
    int sender = 0;
    if (is("waitany")) {
      MPI_Waitany(size - 1, requests, &sender, MPI_STATUS_IGNORE);
      value = values[sender++];
    } else {
      sender = take(is("hang") && nth == size - 1 ? nth : MPI_ANY_SOURCE, &value);
    }
    if (is("crash") && sender != nth) abort();
    total += factor * value * (is("weights") || is("waitany") || is("file") ? nth : 1);
    if (is("chatty")) printf("from %d came %d, which makes %d\n", sender, value, total);
    if (is("in_turn") && nth < size - 1) MPI_Send(&value, 1, MPI_INT, nth + 1, 1, MPI_COMM_WORLD);
  }
  FILE* out = is("file") ? fopen(file, "w") : stdout;
  fprintf(out, "total %d\nprocess %d\n", total, is("chatty") ? getpid() : 0);
  fflush(out);
}

int main(int argc, char** argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  how = argv[1];
  if (rank == 0) {
    master(size, argv[2]);
  } else {
    if (is("in_turn") && rank > 1) MPI_Recv(&size, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    usleep(100000 * (rank - 1));  // Left alone, they come in order.
    MPI_Send(&rank, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  return MPI_Finalize();
}
