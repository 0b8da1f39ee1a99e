// The ranks stand in a line (line.txt), and only neighbours may talk. Rank 0 wants their sum.
#include <mpi.h>

#include <cstdio>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  int sum = rank;
  int part = 0;
#ifdef FIXED
  const int parent = rank - 1;
  const int children = rank < size - 1 ? 1 : 0;
#else
  const int parent = 0;
  const int children = rank == 0 ? size - 1 : 0;
#endif
  for (int child = rank + 1; child <= rank + children; ++child) {
    MPI_Recv(&part, 1, MPI_INT, child, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    sum += part;
  }
  if (rank > 0) MPI_Send(&sum, 1, MPI_INT, parent, 0, MPI_COMM_WORLD);
  if (rank == 0) std::printf("the sum is %d\n", sum);
  MPI_Finalize();
}
