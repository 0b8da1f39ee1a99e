// The ranks form teams of two, and each leader tells its partner what to work on.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  MPI_Comm team;
  MPI_Comm_split(MPI_COMM_WORLD, rank / 2, rank, &team);
  int task = 10 + rank;
  if (rank % 2 == 0) {
    MPI_Send(&task, 1, MPI_INT, 1, 0, team);
  } else {
#ifdef FIXED
    MPI_Recv(&task, 1, MPI_INT, 0, 0, team, MPI_STATUS_IGNORE);
#else
    MPI_Recv(&task, 1, MPI_INT, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#endif
    printf("rank %d works on task %d\n", rank, task);
  }
  MPI_Comm_free(&team);
  MPI_Finalize();
}
