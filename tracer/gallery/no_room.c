// Rank 1 sends a greeting of five letters to rank 0.
#include <mpi.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  if (rank == 1) {
    const char* greeting = "hello";
    MPI_Send(greeting, (int)strlen(greeting) + 1, MPI_CHAR, 0, 0, MPI_COMM_WORLD);
  } else if (rank == 0) {
    char text[100] = "";
#ifdef FIXED
    MPI_Recv(text, 100, MPI_CHAR, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#else
    MPI_Recv(text, 5, MPI_CHAR, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#endif
    printf("rank 1 says %s\n", text);
  }
  MPI_Finalize();
}
