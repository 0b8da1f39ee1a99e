// Rank 0 broadcasts a table, in which the last rank looks up an entry.
#include <mpi.h>

#include <cstdio>
#include <vector>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  std::vector<int> table;
  if (rank == 0) table = {2, 3, 5, 7};
  int length = static_cast<int>(table.size());
  MPI_Bcast(&length, 1, MPI_INT, 0, MPI_COMM_WORLD);
#ifdef FIXED
  table.resize(length);
  MPI_Bcast(table.data(), length, MPI_INT, 0, MPI_COMM_WORLD);
#endif
  if (rank == size - 1) std::printf("the last entry is %d\n", table[length - 1]);
  MPI_Finalize();
}
