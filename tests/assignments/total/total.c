// usage: total [FILE]
// Adds the numbers of standard input round a ring. FILE gets each rank's running total.
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  double numbers[64] = {0}, total = 0;
  for (int i = 0; rank == 0 && i < 64 && scanf("%lf", &numbers[i]) == 1; i++) continue;
  MPI_Bcast(numbers, 64, MPI_DOUBLE, 0, MPI_COMM_WORLD);

  int before = (rank + size - 1) % size, after = (rank + 1) % size;
  if (rank > 0) MPI_Recv(&total, 1, MPI_DOUBLE, before, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  for (int i = rank; i < 64; i += size) total += numbers[i];
  if (size > 1) MPI_Send(&total, 1, MPI_DOUBLE, after, 0, MPI_COMM_WORLD);
  if (argc > 1) {
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, argv[1], MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, 8 * rank, &total, 1, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
  }
  if (rank == 0) {
    if (size > 1) MPI_Recv(&total, 1, MPI_DOUBLE, before, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    printf("total %g\n", total);
  }
  MPI_Finalize();
  return 0;
}
