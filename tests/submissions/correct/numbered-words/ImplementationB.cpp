// Each distinct word gets a number, so we scatter ints instead of strings.
#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  std::vector<int> ids;
  if (rank == 0) {
    std::map<std::string, int> dict{{argv[2], 0}};  // the search word is number 0
    std::ifstream f(argv[1]);
    for (std::string line; std::getline(f, line);) {
      std::replace_if(line.begin(), line.end(), [](char c) { return c < 'A' || c > 'z'; }, ' ');
      std::istringstream ss(line);
      for (std::string w; ss >> w;) ids.push_back(dict.emplace(w, dict.size()).first->second);
    }
    ids.resize((ids.size() / size + 1) * size, -1);
  }
  int per = ids.size() / size;
  MPI_Bcast(&per, 1, MPI_INT, 0, MPI_COMM_WORLD);
  std::vector<int> local(per);
  MPI_Scatter(ids.data(), per, MPI_INT, local.data(), per, MPI_INT, 0, MPI_COMM_WORLD);

  MPI_Barrier(MPI_COMM_WORLD);  // start together
  double t = -MPI_Wtime();
  long long n = std::count(local.begin(), local.end(), 0);
  if (argv[3][1] == '1') {
    MPI_Reduce(rank == 0 ? MPI_IN_PLACE : &n, rank == 0 ? &n : nullptr, 1, MPI_LONG_LONG, MPI_SUM,
               0, MPI_COMM_WORLD);
  } else if (rank == 0) {
    long long back;
    MPI_Sendrecv(&n, 1, MPI_LONG_LONG, 1 % size, 0, &back, 1, MPI_LONG_LONG, size - 1, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    n = back;
  } else {
    long long before;
    MPI_Recv(&before, 1, MPI_LONG_LONG, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    n += before;
    MPI_Send(&n, 1, MPI_LONG_LONG, (rank + 1) % size, 0, MPI_COMM_WORLD);
  }
  t += MPI_Wtime();

  if (rank == 0) printf("Word Frequency: %s -> %lld\ntime: %.3e seconds\n", argv[2], n, t);
  MPI_Finalize();
}
