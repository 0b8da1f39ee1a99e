// The workers poll until rank 0 tells them to stop.
#include <mpi.h>

#include <cstdio>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  if (rank == 0) {
#ifdef FIXED
    const int last = size - 1;
#else
    const int last = size - 2;
#endif
    for (int worker = 1; worker <= last; ++worker) {
      MPI_Send(nullptr, 0, MPI_INT, worker, 0, MPI_COMM_WORLD);
    }
    std::printf("told %d workers to stop\n", last);
  } else {
    int told = 0;
    while (told == 0) MPI_Iprobe(0, 0, MPI_COMM_WORLD, &told, MPI_STATUS_IGNORE);
    MPI_Recv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Finalize();
}
