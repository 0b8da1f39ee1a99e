// The peer of the sort lab: the classic exercise, with a plain quicksort and a plain merge.
// usage: classic_sort N OUTPUT. It prints the seconds from before the scatter to the last merge.

#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

namespace {

void quicksort(int* values, int size) {
  if (size < 2) return;
  const int pivot = values[size / 2];
  int low = 0;
  int high = size - 1;
  while (low <= high) {
    while (values[low] < pivot) ++low;
    while (values[high] > pivot) --high;
    if (low <= high) std::swap(values[low++], values[high--]);
  }
  quicksort(values, high + 1);
  quicksort(values + low, size - low);
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (argc != 3 || std::stoi(argv[1]) % ranks != 0) MPI_Abort(MPI_COMM_WORLD, 2);
  const int each = std::stoi(argv[1]) / ranks;
  std::vector<int> values(rank == 0 ? each * ranks : 0);
  for (int& value : values) value = std::rand() % 99999 + 1;
  std::vector<int> run(each);

  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  MPI_Scatter(values.data(), each, MPI_INT, run.data(), each, MPI_INT, 0, MPI_COMM_WORLD);
  quicksort(run.data(), each);
  for (int step = 1; step < ranks; step *= 2) {
    if (rank % (2 * step) != 0) {
      MPI_Send(run.data(), static_cast<int>(run.size()), MPI_INT, rank - step, 0, MPI_COMM_WORLD);
      break;
    }
    if (rank + step >= ranks) continue;
    std::vector<int> incoming(each * std::min(step, ranks - rank - step));
    MPI_Recv(incoming.data(), static_cast<int>(incoming.size()), MPI_INT, rank + step, 0,
             MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    std::vector<int> merged(run.size() + incoming.size());
    std::ranges::merge(run, incoming, merged.begin());
    run.swap(merged);
  }
  if (rank == 0) {
    std::printf("time: %.9f\n", MPI_Wtime() - start);
    std::ofstream output(argv[2]);
    for (const int value : run) output << value << '\n';
  }
  MPI_Finalize();
}
