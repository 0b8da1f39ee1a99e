// A token goes once round a ring, and each rank adds 1 to it.
#include <mpi.h>

#include <cstdio>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int left = (rank + size - 1) % size;
  const int right = (rank + 1) % size;

  int token = 0;
#ifdef FIXED
  const bool starts = rank == 0;
#else
  const bool starts = false;
#endif
  if (!starts) MPI_Recv(&token, 1, MPI_INT, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  ++token;
  MPI_Send(&token, 1, MPI_INT, right, 0, MPI_COMM_WORLD);
  if (starts) {
    MPI_Recv(&token, 1, MPI_INT, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    std::printf("the token passed %d ranks\n", token);
  }
  MPI_Finalize();
}
