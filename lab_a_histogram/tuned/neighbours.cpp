// Set-up: one MPI_Scatter hands out the rows of the matrix, so no rank sees the whole network.

#include "neighbours.hpp"

#include "common/ranks.hpp"

namespace mpilab {

std::vector<int> scatter_neighbours(MPI_Comm comm, const std::vector<std::uint8_t>& matrix) {
  std::vector<int> neighbours;
  const int ranks = size_of(comm);
  std::vector<std::uint8_t> row(ranks);
  MPI_Scatter(matrix.data(), ranks, MPI_UINT8_T, row.data(), ranks, MPI_UINT8_T, master, comm);
  for (int other = 0; other < ranks; ++other) {
    if (row[other] != 0) neighbours.push_back(other);
  }
  return neighbours;
}

}  // namespace mpilab
