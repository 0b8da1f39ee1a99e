// Rank 0 writes a scratch file, which MPI deletes again when it is closed.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  if (rank == 0) {
    int mode = MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE;
#ifdef FIXED
    mode |= MPI_MODE_CREATE;
#endif
    MPI_File file = MPI_FILE_NULL;
    MPI_File_open(MPI_COMM_SELF, "scratch.dat", mode, MPI_INFO_NULL, &file);
    MPI_File_write(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    printf("the scratch file is written\n");
    if (file != MPI_FILE_NULL) MPI_File_close(&file);
  }
  MPI_Finalize();
}
