#include <mpi.h>
#include <iostream>
#include <iterator>
#include <vector>
#include "task.h"
using namespace std;

class Master {
  vector<int> limits{istream_iterator<int>(cin), {}};
  vector<int> counts = vector<int>(limits.size());
  int sent = 0;

  // The tag is the task's number, and a negative limit means stop.
  void give(int worker) {
    int limit = sent < (int)limits.size() ? limits[sent] : -1;
    MPI_Send(&limit, 1, MPI_INT, worker, sent++, MPI_COMM_WORLD);
  }

 public:
  void run(int size) {
    for (int worker = 1; worker < size; ++worker) give(worker);
    for (size_t done = 0; done < limits.size(); ++done) {
      int count, arrived = 0;
      MPI_Request request;
      MPI_Status status;
      MPI_Irecv(&count, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
      while (!arrived) MPI_Test(&request, &arrived, &status);
      counts[status.MPI_TAG] = count;
      give(status.MPI_SOURCE);
    }
    for (size_t i = 0; i < limits.size(); ++i) cout << limits[i] << " " << counts[i] << endl;
  }
};

int main(int argc, char** argv) {
  int rank, size, value;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (rank == 0) Master().run(size);
  while (rank != 0) {
    MPI_Status status;
    MPI_Recv(&value, 1, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    if (value < 0) break;
    value = count_primes(value);
    MPI_Send(&value, 1, MPI_INT, 0, status.MPI_TAG, MPI_COMM_WORLD);
  }
  MPI_Finalize();
}
