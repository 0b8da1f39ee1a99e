// Ranks 0 and 1 exchange a greeting. The others have nothing to do.
#include <mpi.h>

#include <cstdio>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  if (rank == 0) {
    MPI_Send(nullptr, 0, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
  } else if (rank == 1) {
    MPI_Recv(nullptr, 0, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    std::printf("rank 1 was greeted\n");
  } else {
#ifndef FIXED
    return 0;
#endif
  }
  MPI_Finalize();
}
