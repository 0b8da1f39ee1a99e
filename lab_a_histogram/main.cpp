// Lab A: the histogram of an image, added up along a spanning tree of a network.
//
//   mpicxx main.cpp sum_up_tree.cpp echo.cpp bfs.cpp input.cpp -o ImplementationA
//   mpirun -n 5 ./ImplementationA data/images/waves.pgm data/networks/path5.txt 0 histogram.txt

#include <mpi.h>

#include <cstdio>
#include <fstream>
#include <numeric>
#include <vector>

#include "input.hpp"
#include "tree.hpp"

using namespace mpilab;

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const MPI_Comm comm = MPI_COMM_WORLD;
  int rank = 0, ranks = 0, initiator = -1;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  if (argc == 5) std::sscanf(argv[3], "%d", &initiator);
  std::vector<int> pixels, matrix;  // Only rank 0 reads the files.
  if (rank == 0) {
    if (argc != 5) fail("give four arguments: IMAGE MATRIX INITIATOR OUTPUT");
    if (initiator < 0 || initiator >= ranks) fail("INITIATOR must be below the number of ranks");
    pixels = read_pixels(argv[1]);
    matrix = read_matrix(argv[2], ranks);
  }

  std::vector<int> neighbours;
  // BEGIN SOLUTION 1: Give each rank its own row of `matrix` with MPI_Scatter. A row has `ranks`
  //   numbers. For each column j that holds a 1 in this rank's row, add j to `neighbours`.
  std::vector<int> row(ranks);
  MPI_Scatter(matrix.data(), ranks, MPI_INT, row.data(), ranks, MPI_INT, 0, comm);
  for (int other = 0; other < ranks; ++other) {
    if (row[other] == 1) neighbours.push_back(other);
  }
  // END SOLUTION

  std::vector<int> part;
  // BEGIN SOLUTION 2: Work out the size and the start of each rank's part of `pixels`. Tell each
  //   rank its size with MPI_Scatter, resize `part` to that, and fill it with MPI_Scatterv.
  const int count = pixels.size();
  std::vector<int> sizes(ranks), starts(ranks);
  for (int r = 0; r < ranks; ++r) {
    sizes[r] = count / ranks + (r < count % ranks ? 1 : 0);  // The first ranks share the remainder.
    starts[r] = r == 0 ? 0 : starts[r - 1] + sizes[r - 1];
  }
  int size = 0;
  MPI_Scatter(sizes.data(), 1, MPI_INT, &size, 1, MPI_INT, 0, comm);
  part.resize(size);
  MPI_Scatterv(pixels.data(), sizes.data(), starts.data(), MPI_INT, part.data(), size, MPI_INT, 0,
               comm);
  // END SOLUTION

  Histogram own{};
  for (const int grey : part) ++own[grey];
  const TreeNode node = bfs_tree(comm, neighbours, rank == initiator);
  const Histogram sum = sum_up_tree(comm, node, own);
  std::printf("rank %d: links %zu, own pixels %zu, parent %d, pixels in sum %ld\n", rank,
              neighbours.size(), part.size(), node.parent, std::reduce(sum.begin(), sum.end()));
  if (rank == initiator) {
    std::ofstream output(argv[4]);
    for (const long pixels_of_this_grey : sum) output << pixels_of_this_grey << '\n';
    if (!output.flush()) fail(std::string("cannot write ") + argv[4]);
  }
  MPI_Finalize();
}
