// Rank 0 sends a list of primes to rank 1.
#include <mpi.h>

#include <cstdio>
#include <vector>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  if (rank == 0) {
    std::vector<int> primes = {2, 3, 5, 7, 11, 13};
#ifdef FIXED
    MPI_Send(primes.data(), 6 * sizeof(int), MPI_BYTE, 1, 0, MPI_COMM_WORLD);
#else
    MPI_Send(&primes, sizeof(primes), MPI_BYTE, 1, 0, MPI_COMM_WORLD);
#endif
  } else if (rank == 1) {
    std::vector<int> copy(6);
    MPI_Recv(copy.data(), 6 * sizeof(int), MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    std::printf("the first prime is %d\n", copy[0]);
  }
  MPI_Finalize();
}
