// Rank 0 asks rank 1 to square a number.
#include <mpi.h>

#include <cstdio>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  enum Tag { question = 1, answer = 2 };
  int number = 7;
  if (rank == 0) {
    MPI_Send(&number, 1, MPI_INT, 1, question, MPI_COMM_WORLD);
    MPI_Recv(&number, 1, MPI_INT, 1, answer, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    std::printf("the square is %d\n", number);
  } else if (rank == 1) {
    MPI_Recv(&number, 1, MPI_INT, 0, question, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    number *= number;
#ifdef FIXED
    MPI_Send(&number, 1, MPI_INT, 0, answer, MPI_COMM_WORLD);
#else
    MPI_Send(&number, 1, MPI_INT, 0, question, MPI_COMM_WORLD);
#endif
  }
  MPI_Finalize();
}
