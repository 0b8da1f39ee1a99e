// Exercise 3: a token goes once round a ring, and each rank adds its own number to it.
//
//   mpicc ex3_ring.c -o ex3_ring
//   mpirun -n 4 ./ex3_ring 100

#include <mpi.h>

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size < 2 || argc != 2) {
    if (rank == 0) fprintf(stderr, "Use 2 ranks or more: mpirun -n 4 ./ex3_ring 100\n");
    MPI_Finalize();
    return 1;
  }

  // BEGIN SOLUTION 1: Make two variables: `next` for the rank after this one in the ring, and
  //   `previous` for the rank before it.
  const int next = (rank + 1) % size;
  const int previous = (rank + size - 1) % size;
  // END SOLUTION

  int token = 0;
  if (rank == 0) {
    token = atoi(argv[1]);
    // BEGIN SOLUTION 2: Send `token` to `next`. Then receive it back from `previous`.
    MPI_Send(&token, 1, MPI_INT, next, 0, MPI_COMM_WORLD);
    MPI_Recv(&token, 1, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    // END SOLUTION
  } else {
    // BEGIN SOLUTION 3: Receive `token` from `previous`, add `rank` to it, and send it to `next`.
    MPI_Recv(&token, 1, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    token += rank;
    MPI_Send(&token, 1, MPI_INT, next, 0, MPI_COMM_WORLD);
    // END SOLUTION
  }
  printf("Rank %d ends with %d\n", rank, token);

  MPI_Finalize();
  return 0;
}
