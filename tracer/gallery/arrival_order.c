// Each of three workers finds one digit of a number, and rank 0 takes them as they come.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  if (rank == 0) {
    int digits[3] = {0};
    for (int i = 0; i < 3; i++) {
      int digit = 0;
      MPI_Status status;
      MPI_Recv(&digit, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
#ifdef FIXED
      digits[status.MPI_SOURCE - 1] = digit;
#else
      digits[i] = digit;
#endif
    }
    printf("the number is %d\n", 100 * digits[0] + 10 * digits[1] + digits[2]);
  } else if (rank <= 3) {
    int digit = 2 * rank;
    MPI_Send(&digit, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  MPI_Finalize();
}
