// The sort: scatter N values, quicksort each part, and merge the parts up a binary tree.
//
//   mpicxx quicksort.cpp main.cpp tree_merge.cpp -o Sort
//   mpirun -n 2 ./Sort 8

#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "quicksort.hpp"
#include "tree_merge.hpp"

using namespace mpilab;

void print_values(const std::vector<int>& values) {
  for (const int value : values) std::printf("%d ", value);
  std::printf("\n");
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const MPI_Comm comm = MPI_COMM_WORLD;
  int rank = 0, ranks = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  char* rest = nullptr;
  const long count = argc == 2 ? std::strtol(argv[1], &rest, 10) : -1;
  if (count < 0 || count > 1'000'000'000 || rest == argv[1] || *rest != '\0') {
    if (rank == 0) std::fprintf(stderr, "error: give N, a whole number of values up to 10^9\n");
    MPI_Finalize();
    return 2;
  }

  std::vector<int> values(rank == 0 ? count : 0);  // Only rank 0 has the values.
  if (rank == 0) {
    for (int& value : values) value = std::rand() % 99999 + 1;
    std::printf("Number of Elements is %ld\nElements in the unsorted array:\n", count);
    print_values(values);
  }

  const double start = MPI_Wtime();
  std::vector<int> part;
  // BEGIN SOLUTION 2: Work out the size and the start of each rank's part of `values`. Resize
  //   `part` to this rank's size, and fill it with MPI_Scatterv.
  // UNTIL THEN: part = values;  // Delete this stand-in.
  std::vector<int> sizes(ranks), starts(ranks);
  for (int r = 0; r < ranks; ++r) {
    sizes[r] = count / ranks + (r < count % ranks ? 1 : 0);  // The first ranks share the remainder.
    starts[r] = r == 0 ? 0 : starts[r - 1] + sizes[r - 1];
  }
  part.resize(sizes[rank]);
  MPI_Scatterv(values.data(), sizes.data(), starts.data(), MPI_INT, part.data(), sizes[rank],
               MPI_INT, 0, comm);
  // END SOLUTION
  quicksort(part.data(), part.size());

  const Partners partners = partners_in_tree(rank, ranks);
  // BEGIN SOLUTION 3: Receive a sorted part from each of `partners.sources`, and merge it into
  //   `part`. Then send `part` to `partners.dest`, unless that is `nobody`.
  for (const int source : partners.sources) {
    MPI_Status status;
    int size = 0;
    MPI_Probe(source, 0, comm, &status);
    MPI_Get_count(&status, MPI_INT, &size);
    std::vector<int> incoming(size);
    MPI_Recv(incoming.data(), size, MPI_INT, source, 0, comm, MPI_STATUS_IGNORE);

    std::vector<int> merged(part.size() + incoming.size());
    std::merge(part.begin(), part.end(), incoming.begin(), incoming.end(), merged.begin());
    part = merged;
  }
  if (partners.dest != nobody) MPI_Send(part.data(), part.size(), MPI_INT, partners.dest, 0, comm);
  // END SOLUTION
  const double seconds = MPI_Wtime() - start;

  if (rank == 0) {
    std::printf("Total number of Elements given as input : %ld\nSorted array is:\n", count);
    print_values(part);
    std::printf("Quicksort %ld ints on %d procs: %f secs\n", count, ranks, seconds);
  }
  MPI_Finalize();
}
