// Rank 0 deals out 8 cards, 2 to each of 4 ranks.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  int deck[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  int hand[8] = {0};
#ifdef FIXED
  MPI_Scatter(deck, 2, MPI_INT, hand, 2, MPI_INT, 0, MPI_COMM_WORLD);
#else
  MPI_Scatter(deck, 2, MPI_INT, hand, 8, MPI_INT, 0, MPI_COMM_WORLD);
#endif
  printf("rank %d has cards %d and %d\n", rank, hand[0], hand[1]);
  MPI_Finalize();
}
