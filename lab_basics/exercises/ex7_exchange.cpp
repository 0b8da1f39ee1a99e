// Exercise 7: each rank swaps a number with both its neighbours, and works while it waits.
//
//   mpicxx ex7_exchange.cpp -o ex7_exchange
//   mpirun -n 4 ./ex7_exchange 10

#include <mpi.h>

#include <cstdio>
#include <cstdlib>

// This stands for any work that needs no message.
int count_primes(int below) {
  int primes = 0;
  for (int n = 2; n < below; ++n) {
    int divisor = 2;
    while (n % divisor != 0) ++divisor;
    if (divisor == n) ++primes;
  }
  return primes;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (argc != 2) {
    if (rank == 0) std::fprintf(stderr, "Run it like this: mpirun -n 4 ./ex7_exchange 10\n");
    MPI_Finalize();
    return 1;
  }

  const int left = (rank + size - 1) % size;
  const int right = (rank + 1) % size;
  int mine = std::atoi(argv[1]) * (rank + 1);
  int from_left = 0;
  int from_right = 0;

  // BEGIN SOLUTION 1: Make an array of four requests. Start two receives: from `left` into
  //   `from_left`, and from `right` into `from_right`. Then start two sends of `mine`: to `left`
  //   and to `right`.
  MPI_Request requests[4];
  MPI_Irecv(&from_left, 1, MPI_INT, left, 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Irecv(&from_right, 1, MPI_INT, right, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Isend(&mine, 1, MPI_INT, left, 0, MPI_COMM_WORLD, &requests[2]);
  MPI_Isend(&mine, 1, MPI_INT, right, 0, MPI_COMM_WORLD, &requests[3]);
  // END SOLUTION

  const int primes = count_primes(100 * mine);

  // BEGIN SOLUTION 2: Wait until all four requests are complete.
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
  // END SOLUTION
  std::printf("Rank %d found %d primes, and got %d from rank %d and %d from rank %d\n", rank,
              primes, from_left, left, from_right, right);

  MPI_Finalize();
}
