/* Programs whose time is known: planted KIND [MICROSECONDS]. Work is a sleep, which the simulator
   times exactly. With -DCOMPUTE it is that much of the processor's time, with -DWATCH a spin on
   the clock, and with -DCOUNT a loop. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static int rank, size, unit;
static char large[100000];

static void work(int units) {
#ifdef COMPUTE
  struct timespec start, now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
  do clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  while ((now.tv_sec - start.tv_sec) * 1e6 + (now.tv_nsec - start.tv_nsec) / 1e3 < units * unit);
#elif defined(WATCH)
  for (const double start = MPI_Wtime(); MPI_Wtime() - start < 1e-6 * units * unit;) {
  }
#elif defined(COUNT)
  for (volatile long block = 0; block < 1000L * units * unit; ++block) {
  }
#else
  usleep(units * unit);
#endif
}

/* Rank 2 has `extra` units more than the others' one, in each of ten rounds. */
static void allreduce(int extra) {
  for (int round = 0; round < 10; ++round) {
    int sum = 0;
    work(1 + (rank == 2 ? extra : 0));
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* imbalance */
  }
}

/* The same in a line of ranks, where only ranks 1 and 3 ever hear from rank 2. */
static void halo(void) {
  const int left = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  const int right = rank + 1 < size ? rank + 1 : MPI_PROC_NULL;
  for (int round = 0; round < 10; ++round) {
    int from[2];
    MPI_Request requests[4];
    work(rank == 2 ? 4 : 1);
    MPI_Isend(&rank, 1, MPI_INT, left, 0, MPI_COMM_WORLD, &requests[0]); /* first of the halo */
    MPI_Isend(&rank, 1, MPI_INT, right, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Irecv(&from[0], 1, MPI_INT, left, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Irecv(&from[1], 1, MPI_INT, right, 0, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  }
}

/* The same with two exchanges in a round, so that the delay takes rounds to reach far ranks. */
static void shifts(void) {
  const int left = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  const int right = rank + 1 < size ? rank + 1 : MPI_PROC_NULL;
  for (int round = 0, got = 0; round < 20; ++round) {
    work(rank == 2 ? 4 : 1);
    MPI_Sendrecv(&rank, 1, MPI_INT, right, 0, &got, 1, MPI_INT, left, 0, MPI_COMM_WORLD, /* shift */
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv(&rank, 1, MPI_INT, left, 1, &got, 1, MPI_INT, right, 1, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
  }
}

static void two_slow(void) {
  work(rank == 1 || rank == 2 ? 4 : 1);
  MPI_Barrier(MPI_COMM_WORLD); /* both are late */
}

/* First one rank and then another has all the work, before the same line. */
static void relay(void) {
  for (int busy = 1; busy <= 2; ++busy) {
    work(rank == busy ? 10 : 0);
    MPI_Barrier(MPI_COMM_WORLD);
  }
}

/* Rank 0 hands 24 equal tasks to whoever is free. With no workers, it does nothing. */
static void farm(void) {
  MPI_Status status;
  int more = 1;
  for (int asked = 0; rank == 0 && size > 1 && asked < 24 + size - 1; ++asked) {
    MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
    more = asked < 24;
    MPI_Send(&more, 1, MPI_INT, status.MPI_SOURCE, 0, MPI_COMM_WORLD);
  }
  while (rank > 0 && more) {
    MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD); /* asks for a task */
    MPI_Recv(&more, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &status);
    if (more) work(1);
  }
}

static void serial(void) {
  int input = 7;
  if (rank == 0) work(30);
  MPI_Bcast(&input, 1, MPI_INT, 0, MPI_COMM_WORLD); /* serial section */
  work(10);
}

/* A fifth of the work cannot be shared out. */
static void amdahl(void) {
  if (rank == 0) work(4);
  MPI_Barrier(MPI_COMM_WORLD);
  work(16 / size);
}

/* A total goes round the ring 25 times. Each rank works for `units` while it holds it. */
static void chain(int units) {
  int total = 0;
  for (int lap = 0; lap < 25; ++lap) {
    if (rank > 0) MPI_Recv(&total, 1, MPI_INT, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (units > 0) work(units);
    total += rank + 1;
    MPI_Send(&total, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD);
    if (rank == 0) MPI_Recv(&total, 1, MPI_INT, size - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
}

static void late_receiver(void) {
  if (rank == 0) MPI_Send(large, sizeof large, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
  if (rank == 1) {
    work(40);
    MPI_Recv(large, sizeof large, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* late */
  }
}

static void polling(void) {
  int value = 0, done = 0;
  MPI_Request request;
  if (rank == 0) {
    work(40);
    MPI_Send(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD); /* polled for */
  } else if (rank == 1) {
    MPI_Irecv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    while (!done) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const char* kind = argv[1];
  unit = argc > 2 ? atoi(argv[2]) : 10000;
  if (!strcmp(kind, "balanced")) allreduce(0);
  if (!strcmp(kind, "imbalance")) allreduce(3);
  if (!strcmp(kind, "halo")) halo();
  if (!strcmp(kind, "shifts")) shifts();
  if (!strcmp(kind, "two-slow")) two_slow();
  if (!strcmp(kind, "farm")) farm();
  if (!strcmp(kind, "relay")) relay();
  if (!strcmp(kind, "serial") || !strcmp(kind, "two-sections")) serial();
  if (!strcmp(kind, "two-sections") && rank == 0) work(25);
  if (!strcmp(kind, "chain")) chain(0);
  if (!strcmp(kind, "serial-turns") && rank == 0) work(200);
  if (strstr(kind, "turns")) chain(1);
  if (!strcmp(kind, "late-receiver")) late_receiver();
  if (!strcmp(kind, "polling")) polling();
  if (!strcmp(kind, "amdahl")) amdahl();
  if (!strcmp(kind, "pairs") && size % 2 != 0) MPI_Abort(MPI_COMM_WORLD, 1);
  if (!strcmp(kind, "pairs")) work(1);
  if (!strcmp(kind, "alone") && rank == 0) work(40);
  MPI_Finalize(); /* the end */
  return 0;
}
