// Rank 1 counts its hits, and rank 0 turns them into a share of 1000 throws.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  if (rank == 1) {
    int hits = 785;
    MPI_Send(&hits, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  } else if (rank == 0) {
#ifdef FIXED
    int hits = 0;
    MPI_Recv(&hits, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#else
    float hits = 0;
    MPI_Recv(&hits, 1, MPI_FLOAT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#endif
    printf("the share is %g\n", hits / 1000.0);
  }
  MPI_Finalize();
}
