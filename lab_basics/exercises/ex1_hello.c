// Exercise 1: every rank says who it is.
//
//   mpicc ex1_hello.c -o ex1_hello
//   mpirun -n 4 ./ex1_hello

#include <mpi.h>

#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);  // This comes before every other MPI call.

  int rank = -1;
  int size = -1;
  // BEGIN SOLUTION 1: Ask MPI for the number of this rank, and store it in `rank`. Then ask how
  //   many ranks there are, and store that in `size`.
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  // END SOLUTION
  printf("Hello from rank %d of %d\n", rank, size);

  MPI_Finalize();  // Every rank calls this before it ends.
  return 0;
}
