// Exercise 4: the ranks work out pi together. It is the area under 4 / (1 + x * x) from 0 to 1.
//
//   mpicxx ex4_pi.cpp -o ex4_pi
//   mpirun -n 4 ./ex4_pi 1000

#include <mpi.h>

#include <cstdio>
#include <cstdlib>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (argc != 2) {
    if (rank == 0) std::fprintf(stderr, "Run it like this: mpirun -n 4 ./ex4_pi 1000\n");
    MPI_Finalize();
    return 1;
  }

  int strips = 0;
  if (rank == 0) strips = std::atoi(argv[1]);
  // BEGIN SOLUTION 1: Only rank 0 knows `strips`. Broadcast it from rank 0 to all the ranks.
  MPI_Bcast(&strips, 1, MPI_INT, 0, MPI_COMM_WORLD);
  // END SOLUTION

  // With 4 ranks, rank 1 takes the strips 1, 5, 9 and so on.
  double area = 0;
  for (int strip = rank; strip < strips; strip += size) {
    const double x = (strip + 0.5) / strips;
    area += 4 / (1 + x * x) / strips;
  }
  std::printf("Rank %d has an area of %.6f\n", rank, area);

  double pi = 0;
  // BEGIN SOLUTION 2: Add up the `area` of all the ranks, so that rank 0 gets the sum in `pi`.
  MPI_Reduce(&area, &pi, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
  // END SOLUTION
  if (rank == 0) std::printf("Pi is about %.6f\n", pi);

  MPI_Finalize();
}
