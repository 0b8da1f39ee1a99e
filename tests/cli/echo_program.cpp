// Rank 0 prints its arguments in brackets, and then its standard input.
#include <mpi.h>

#include <cstdio>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) {
    for (int i = 1; i < argc; ++i) std::printf("[%s]", argv[i]);
    for (int letter = 0; (letter = std::getchar()) != EOF;) std::putchar(letter);
  }
  MPI_Finalize();
}
