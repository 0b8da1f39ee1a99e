// For mpilab doctor: each rank prints how many ranks it can see, its host, and its MPI.

#include <mpi.h>

#include <cstdio>
#include <cstring>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  // Counting by a reduction shows that the ranks can talk, and not only start.
  int one = 1;
  int ranks = 0;
  MPI_Allreduce(&one, &ranks, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);

  char host[MPI_MAX_PROCESSOR_NAME];
  char library[MPI_MAX_LIBRARY_VERSION_STRING];
  int length = 0;
  MPI_Get_processor_name(host, &length);
  MPI_Get_library_version(library, &length);
  library[std::strcspn(library, ",\n")] = '\0';
  std::printf("world %d on %s with %s\n", ranks, host, library);
  MPI_Finalize();
}
