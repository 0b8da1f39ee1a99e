// Exercise 8: pairs of ranks swap N numbers. That must work for a large N too.
//
//   mpicc ex8_deadlock.c -o ex8_deadlock
//   mpirun -n 2 ./ex8_deadlock 100000

#include <mpi.h>

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size % 2 != 0 || argc != 2 || atoi(argv[1]) < 1) {
    if (rank == 0) fprintf(stderr, "Use 2, 4 or 6 ranks: mpirun -n 2 ./ex8_deadlock 10\n");
    MPI_Finalize();
    return 1;
  }

  const int n = atoi(argv[1]);
  const int partner = rank % 2 == 0 ? rank + 1 : rank - 1;
  int* mine = calloc(n, sizeof(int));
  int* theirs = calloc(n, sizeof(int));
  for (int i = 0; i < n; ++i) mine[i] = rank + 1;

  // BEGIN SOLUTION 1: These two calls hang when `n` is large. Change them, so that the partners
  //   swap their numbers whatever `n` is.
  // UNTIL THEN: MPI_Send(mine, n, MPI_INT, partner, 0, MPI_COMM_WORLD);
  // UNTIL THEN: MPI_Recv(theirs, n, MPI_INT, partner, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(mine, n, MPI_INT, partner, 0, theirs, n, MPI_INT, partner, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  // END SOLUTION

  long sum = 0;
  for (int i = 0; i < n; ++i) sum += theirs[i];
  printf("Rank %d got numbers from rank %d, and their sum is %ld\n", rank, partner, sum);

  free(mine);
  free(theirs);
  MPI_Finalize();
  return 0;
}
