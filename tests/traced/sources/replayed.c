/* Runs for the replay to show: replayed KIND. </script><img src=x onerror="alert(1)"> */
#include <mpi.h>
#include <stddef.h>
#include <string.h>

static int rank, size;

/* Rank r adds r + 1 to a total, which goes once round the ring. */
static void ring(void) {
  int total = 0;
  if (rank > 0) MPI_Recv(&total, 1, MPI_INT, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* hear */
  total += rank + 1;
  MPI_Send(&total, 1, MPI_INT, (rank + 1) % size, rank == size - 1, MPI_COMM_WORLD); /* pass on */
  if (rank == 0) MPI_Recv(&total, 1, MPI_INT, size - 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void pass(const void* data, int count, MPI_Datatype type) {
  char room[256];
  if (rank == 0) MPI_Send(data, count, type, 1, 0, MPI_COMM_WORLD);
  if (rank == 1) MPI_Recv(room, count, type, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void values(void) {
  struct Record { double weight; int number; char name[8]; } record = {2.5, -7, "ab"};
  const int lengths[] = {1, 8, 1}, grid[3][2] = {{1, 2}, {3, 4}, {5, 6}};
  const MPI_Aint places[] = {offsetof(struct Record, number), offsetof(struct Record, name), 0};
  const MPI_Datatype types[] = {MPI_INT, MPI_CHAR, MPI_DOUBLE};
  MPI_Datatype column, fields;
  MPI_Type_vector(3, 1, 2, MPI_INT, &column);
  MPI_Type_create_struct(3, lengths, places, types, &fields);
  MPI_Type_commit(&column);
  MPI_Type_commit(&fields);
  pass((int[]){3, -1, 4, 1, 5, 9}, 6, MPI_INT);
  pass((double[]){0.1, -2e30}, 2, MPI_DOUBLE);
  pass((float[]){1.5f}, 1, MPI_FLOAT);
  pass((unsigned char[]){200, 7}, 2, MPI_UNSIGNED_CHAR);
  pass((short[]){-300}, 1, MPI_SHORT);
  pass((unsigned long long[]){18446744073709551615ULL}, 1, MPI_UNSIGNED_LONG_LONG);
  pass("\x01\xfe", 2, MPI_BYTE);
  pass("a1b2", 4, MPI_BYTE);
  pass("</script><img src=x>\0secret", 28, MPI_CHAR);
  pass("a text that is longer than the part which is kept", 50, MPI_CHAR);
  pass(&grid[0][1], 1, column);
  pass(&record, 1, fields);
  pass(NULL, 0, MPI_INT);
  MPI_Type_free(&column);
  MPI_Type_free(&fields);

  int own = 10 + rank, sum = 0;
  MPI_Sendrecv_replace(&own, 1, MPI_INT, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Request again;
  if (rank == 0) MPI_Send_init(&sum, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &again);
  if (rank == 1) MPI_Recv_init(&sum, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &again);
  for (int turn = 0; turn < 2; ++turn) {
    sum = 70 + turn;
    MPI_Start(&again);
    MPI_Wait(&again, MPI_STATUS_IGNORE);
  }
  MPI_Request_free(&again);
  MPI_Reduce(&own, &sum, 1, MPI_INT, MPI_SUM, 1, MPI_COMM_WORLD);
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  MPI_Scatter(grid, 1, MPI_INT, &own, 1, MPI_INT, 0, MPI_COMM_WORLD);
}

/* The ring's total comes home. Then one message goes astray, and the ranks wait in a circle. */
static void stuck(void) {
  int value = 99;
  ring();
  if (rank == 1) MPI_Send(&value, 1, MPI_INT, 3, 5, MPI_COMM_WORLD); /* astray */
  MPI_Recv(&value, 1, MPI_INT, (rank + 1) % size, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* never */
}

static void mistyped(void) {
  int number = 1;
  float real = 0;
  ring();
  if (rank == 0) MPI_Send(&number, 1, MPI_INT, 2, 3, MPI_COMM_WORLD); /* an int */
  if (rank == 2) MPI_Recv(&real, 1, MPI_FLOAT, 0, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* a float */
  MPI_Barrier(MPI_COMM_WORLD);
}

static void odd_even(void) {
  for (int phase = 0, got = 0; phase < 4; ++phase) {
    const int peer = (phase + rank) % 2 ? rank - 1 : rank + 1;
    if (peer < 0 || peer == size) continue;
    MPI_Sendrecv(&rank, 1, MPI_INT, peer, 0, &got, 1, MPI_INT, peer, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
  }
}

/* Rank 0 first waits for the end of a chain, although its next message is there already. */
static void overtaken(void) {
  int got = 0;
  if (rank == 1) MPI_Send(&rank, 1, MPI_INT, 0, 1, MPI_COMM_WORLD);
  ring();
  if (rank == 0) MPI_Recv(&got, 1, MPI_INT, 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* later */
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (!strcmp(argv[1], "ring")) ring();
  if (!strcmp(argv[1], "values")) values();
  if (!strcmp(argv[1], "stuck")) stuck();
  if (!strcmp(argv[1], "mistyped")) mistyped();
  if (!strcmp(argv[1], "overtaken")) overtaken();
  if (!strcmp(argv[1], "odd-even")) odd_even();
  MPI_Finalize();
  return 0;
}
