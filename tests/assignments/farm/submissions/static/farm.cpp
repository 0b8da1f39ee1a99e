#include <mpi.h>

#include <iostream>
#include <vector>

#include "task.h"

int main(int argc, char** argv) {
  int rank, size, count;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Status status;
  if (rank == 0) {
    std::vector<long> tasks;
    std::vector<std::vector<long>> shares(size);
    for (long limit; std::cin >> limit; tasks.push_back(limit))
      shares[1 + tasks.size() % (size - 1)].push_back(limit);
    for (int w = 1; w < size; w++)
      MPI_Send(shares[w].data(), shares[w].size(), MPI_LONG, w, 0, MPI_COMM_WORLD);
    for (int w = 1; w < size; w++)
      MPI_Recv(shares[w].data(), shares[w].size(), MPI_LONG, w, 0, MPI_COMM_WORLD, &status);
    for (size_t i = 0; i < tasks.size(); i++)
      std::cout << tasks[i] << ' ' << shares[1 + i % (size - 1)][i / (size - 1)] << '\n';
  } else {
    MPI_Probe(0, 0, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_LONG, &count);
    std::vector<long> share(count);
    MPI_Recv(share.data(), count, MPI_LONG, 0, 0, MPI_COMM_WORLD, &status);
    for (long& each : share) each = count_primes(each);
    MPI_Send(share.data(), count, MPI_LONG, 0, 0, MPI_COMM_WORLD);
  }
  MPI_Finalize();
}
