// Exercise 8: pairs of ranks swap N numbers. That must work for a large N too.
//
//   mpicxx ex8_deadlock.cpp -o ex8_deadlock
//   mpirun -n 2 ./ex8_deadlock 100000

#include <mpi.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size % 2 != 0 || argc != 2 || std::atoi(argv[1]) < 1) {
    if (rank == 0) std::fprintf(stderr, "Use 2, 4 or 6 ranks: mpirun -n 2 ./ex8_deadlock 10\n");
    MPI_Finalize();
    return 1;
  }

  const int n = std::atoi(argv[1]);
  const int partner = rank % 2 == 0 ? rank + 1 : rank - 1;
  std::vector<int> mine(n);
  std::vector<int> theirs(n);
  for (int i = 0; i < n; ++i) mine[i] = rank + 1;

  // BEGIN SOLUTION 1: These two calls hang when `n` is large. Change them, so that the partners
  //   swap their numbers whatever `n` is.
  // UNTIL THEN: MPI_Send(mine.data(), n, MPI_INT, partner, 0, MPI_COMM_WORLD);
  // UNTIL THEN: MPI_Recv(theirs.data(), n, MPI_INT, partner, 0, MPI_COMM_WORLD,
  // UNTIL THEN:          MPI_STATUS_IGNORE);
  MPI_Sendrecv(mine.data(), n, MPI_INT, partner, 0, theirs.data(), n, MPI_INT, partner, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  // END SOLUTION

  long sum = 0;
  for (int i = 0; i < n; ++i) sum += theirs[i];
  std::printf("Rank %d got numbers from rank %d, and their sum is %ld\n", rank, partner, sum);

  MPI_Finalize();
}
