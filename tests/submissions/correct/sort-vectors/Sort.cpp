#include <mpi.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <vector>
using namespace std;
using It = vector<int>::iterator;

void quickSort(It first, It last) {
  if (last - first < 2) return;
  int pivot = first[(last - first) / 2];
  It low = partition(first, last, [=](int x) { return x < pivot; });
  It high = partition(low, last, [=](int x) { return x == pivot; });
  quickSort(first, low);
  quickSort(high, last);
}

int main(int argc, char* argv[]) {
  MPI_Init(&argc, &argv);
  int rank, size, n = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  vector<int> input;
  if (rank == 0) {
    n = atoi(argv[1]);
    if (n % size) {
      cerr << "cannot split " << n << " evenly" << endl;
      MPI_Abort(MPI_COMM_WORLD, 2);
    }
    cout << "Number of Elements is " << n << "\n\nElements in the unsorted array: \n";
    for (int i = 0; i < n; i++) {
      input.push_back(rand() % 99999 + 1);
      cout << input.back() << "  ";
    }
    cout << endl;
  }
  MPI_Barrier(MPI_COMM_WORLD);
  double start = MPI_Wtime();
  MPI_Bcast(&n, 1, MPI_INT, 0, MPI_COMM_WORLD);
  vector<int> mine(n / size);
  MPI_Scatter(input.data(), n / size, MPI_INT, mine.data(), n / size, MPI_INT, 0, MPI_COMM_WORLD);
  quickSort(mine.begin(), mine.end());

  // send the length first, then the values
  for (int bit = 1; bit < size; bit <<= 1) {
    int partner = rank ^ bit, length = mine.size();
    if (rank & bit) {
      MPI_Send(&length, 1, MPI_INT, partner, 1, MPI_COMM_WORLD);
      MPI_Send(mine.data(), length, MPI_INT, partner, 2, MPI_COMM_WORLD);
      break;
    }
    if (partner >= size) continue;
    int more;
    MPI_Recv(&more, 1, MPI_INT, partner, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    mine.resize(length + more);
    MPI_Recv(mine.data() + length, more, MPI_INT, partner, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    inplace_merge(mine.begin(), mine.begin() + length, mine.end());
  }
  double seconds = MPI_Wtime() - start;

  if (rank == 0) {
    cout << "\nTotal number of Elements given as input : " << n << "\nSorted array is: \n";
    for (int x : mine) cout << x << "  ";
    cout << "\n\nQuicksort " << n << " ints on " << size << " procs: " << fixed << seconds
         << " secs";
  }
  MPI_Finalize();
}
