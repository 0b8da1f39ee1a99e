// A sum goes round a ring and back to rank 0.
#include <mpi.h>

#include <cstdio>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
#ifdef FIXED
  const int before = (rank + size - 1) % size;
#else
  const int before = (rank - 1) % size;
#endif

  int sum = 0;
  if (rank == 0) MPI_Send(&sum, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
  MPI_Recv(&sum, 1, MPI_INT, before, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  sum += rank;
  if (rank == 0) {
    std::printf("the sum is %d\n", sum);
  } else {
    MPI_Send(&sum, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD);
  }
  MPI_Finalize();
}
