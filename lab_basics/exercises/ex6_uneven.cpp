// Exercise 6: rank 0 shares out the numbers 1 to N, although the ranks may not divide N.
//
//   mpicxx ex6_uneven.cpp -o ex6_uneven
//   mpirun -n 4 ./ex6_uneven 10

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
  if (argc != 2 || std::atoi(argv[1]) < 1) {
    if (rank == 0) std::fprintf(stderr, "Run it like this: mpirun -n 4 ./ex6_uneven 10\n");
    MPI_Finalize();
    return 1;
  }

  const int n = std::atoi(argv[1]);
  std::vector<int> numbers(n);
  if (rank == 0) {
    for (int i = 0; i < n; ++i) numbers[i] = i + 1;
  }

  // Rank r gets `counts[r]` numbers, and the first of them is `numbers[starts[r]]`.
  std::vector<int> counts(size);
  std::vector<int> starts(size);
  // BEGIN SOLUTION 1: On every rank, fill in `counts` and `starts` for all the ranks. Each rank
  //   gets `n / size` numbers, and each of the first `n % size` ranks gets one more.
  for (int r = 0; r < size; ++r) {
    counts[r] = n / size + (r < n % size ? 1 : 0);
    starts[r] = r == 0 ? 0 : starts[r - 1] + counts[r - 1];
  }
  // END SOLUTION

  const int count = counts[rank];
  std::vector<int> mine(count);
  // BEGIN SOLUTION 2: Scatter `numbers` from rank 0, so that each rank gets its `count` numbers in
  //   `mine`.
  MPI_Scatterv(numbers.data(), counts.data(), starts.data(), MPI_INT, mine.data(), count, MPI_INT,
               0, MPI_COMM_WORLD);
  // END SOLUTION

  long sum = 0;
  for (int i = 0; i < count; ++i) sum += mine[i];
  std::printf("Rank %d has %d of the numbers, and their sum is %ld\n", rank, count, sum);

  MPI_Finalize();
}
