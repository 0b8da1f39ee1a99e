#include <mpi.h>

#include <array>
#include <cstdio>
#include <vector>

#include "task.h"

using Pair = std::array<long, 2>;  // a task's number, and its limit or its result
constexpr long NONE = -1;

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (rank > 0) {
    for (Pair result{NONE, 0}, task;; result = {task[0], count_primes(task[1])}) {
      MPI_Sendrecv(&result, 2, MPI_LONG, 0, 0, &task, 2, MPI_LONG, 0, 0, MPI_COMM_WORLD,
                   MPI_STATUS_IGNORE);
      if (task[0] == NONE) break;
    }
  } else {
    std::vector<Pair> table;
    for (long limit; std::scanf("%ld", &limit) == 1;) table.push_back({limit, 0});
    for (long next = 0, count = table.size(); next < count + size - 1; next++) {
      MPI_Status status;
      MPI_Probe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
      Pair result, task{NONE, 0};
      MPI_Recv(&result, 2, MPI_LONG, status.MPI_SOURCE, 0, MPI_COMM_WORLD, &status);
      if (result[0] != NONE) table[result[0]][1] = result[1];
      if (next < count) task = {next, table[next][0]};
      MPI_Send(&task, 2, MPI_LONG, status.MPI_SOURCE, 0, MPI_COMM_WORLD);
    }
    for (auto [limit, primes] : table) std::printf("%ld %ld\n", limit, primes);
  }
  MPI_Finalize();
}
