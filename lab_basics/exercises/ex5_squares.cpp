// Exercise 5: rank 0 hands out two numbers to each rank, and collects their squares.
//
//   mpicxx ex5_squares.cpp -o ex5_squares
//   mpirun -n 3 ./ex5_squares 1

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
  if (argc != 2) {
    if (rank == 0) std::fprintf(stderr, "Run it like this: mpirun -n 3 ./ex5_squares 1\n");
    MPI_Finalize();
    return 1;
  }

  // Only rank 0 uses these two arrays.
  const int total = 2 * size;
  std::vector<int> numbers(total);
  std::vector<int> squares(total);
  if (rank == 0) {
    for (int i = 0; i < total; ++i) numbers[i] = std::atoi(argv[1]) + i;
  }

  int mine[2] = {0, 0};
  // BEGIN SOLUTION 1: Scatter `numbers` from rank 0, so that each rank gets two of them in `mine`.
  MPI_Scatter(numbers.data(), 2, MPI_INT, mine, 2, MPI_INT, 0, MPI_COMM_WORLD);
  // END SOLUTION
  std::printf("Rank %d got %d and %d\n", rank, mine[0], mine[1]);

  mine[0] = mine[0] * mine[0];
  mine[1] = mine[1] * mine[1];

  // BEGIN SOLUTION 2: Gather the `mine` of every rank into `squares` on rank 0.
  MPI_Gather(mine, 2, MPI_INT, squares.data(), 2, MPI_INT, 0, MPI_COMM_WORLD);
  // END SOLUTION
  if (rank == 0) {
    for (int i = 0; i < total; ++i) std::printf("%d squared is %d\n", numbers[i], squares[i]);
  }

  MPI_Finalize();
}
