// Reads limits from standard input, and prints the number of primes below each, in order.
#include <mpi.h>

#include <iostream>
#include <vector>

#include "task.h"

enum Tag { WORK, STOP };

void master(int size) {
  std::vector<long> tasks;
  for (long limit; std::cin >> limit;) tasks.push_back(limit);
  std::vector<long> results(tasks.size());
  // BEGIN SOLUTION 1: Give each worker one task at a time, and another when it answers.
  std::vector<size_t> holds(size);
  size_t next = 0;
  int busy = 0;
  auto feed = [&](int worker) {
    if (next < tasks.size()) {
      MPI_Send(&tasks[next], 1, MPI_LONG, worker, WORK, MPI_COMM_WORLD);
      holds[worker] = next++;
      busy++;
    } else {
      MPI_Send(nullptr, 0, MPI_LONG, worker, STOP, MPI_COMM_WORLD);
    }
  };
  for (int worker = 1; worker < size; worker++) feed(worker);
  for (; busy > 0; busy--) {
    long count;
    MPI_Status status;
    MPI_Recv(&count, 1, MPI_LONG, MPI_ANY_SOURCE, WORK, MPI_COMM_WORLD, &status);
    results[holds[status.MPI_SOURCE]] = count;
    feed(status.MPI_SOURCE);
  }
  // END SOLUTION
  for (size_t i = 0; i < tasks.size(); i++) std::cout << tasks[i] << ' ' << results[i] << '\n';
}

void worker() {
  // BEGIN SOLUTION 2: Answer tasks until the master says to stop.
  while (true) {
    long limit;
    MPI_Status status;
    MPI_Recv(&limit, 1, MPI_LONG, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    if (status.MPI_TAG == STOP) break;
    long answer = count_primes(limit);
    MPI_Send(&answer, 1, MPI_LONG, 0, WORK, MPI_COMM_WORLD);
  }
  // END SOLUTION
}

int main(int argc, char** argv) {
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (size < 2) {
    std::cerr << "farm needs at least 2 ranks\n";
    return MPI_Finalize();
  }
  if (rank == 0)
    master(size);
  else
    worker();
  MPI_Finalize();
}
