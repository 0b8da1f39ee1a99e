// Exercise 2: rank 0 sends a number to rank 1, which doubles it and sends it back.
//
//   mpicxx ex2_pingpong.cpp -o ex2_pingpong
//   mpirun -n 2 ./ex2_pingpong 21

#include <mpi.h>

#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size != 2 || argc != 2) {
    if (rank == 0) std::fprintf(stderr, "Run it like this: mpirun -n 2 ./ex2_pingpong 21\n");
    MPI_Finalize();
    return 1;
  }

  int ball = 0;
  if (rank == 0) {
    ball = std::atoi(argv[1]);
    // BEGIN SOLUTION 1: Send `ball` to rank 1. Then receive the answer from rank 1 into `ball`.
    MPI_Send(&ball, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    MPI_Recv(&ball, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    // END SOLUTION
  } else {
    // BEGIN SOLUTION 2: Receive `ball` from rank 0, double it, and send it back to rank 0.
    MPI_Recv(&ball, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    ball = 2 * ball;
    MPI_Send(&ball, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    // END SOLUTION
  }
  std::printf("Rank %d ends with %d\n", rank, ball);

  MPI_Finalize();
}
