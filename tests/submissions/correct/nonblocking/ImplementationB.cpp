#include <mpi.h>

#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>

static bool inWord(char c) { return c >= 65 && c <= 122; }

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const MPI_Comm world = MPI_COMM_WORLD;
  int self, nodes;
  MPI_Comm_rank(world, &self);
  MPI_Comm_size(world, &nodes);
  const std::string key(argv[2]);
  const int len = key.size();

  // blocks overlap: one character before, and enough after to finish a match
  std::string blocks;
  int own = 0;
  double started = 0;
  if (self == 0) {
    std::ostringstream all;
    all << ' ' << std::ifstream(argv[1]).rdbuf();
    std::string text = all.str();
    started = MPI_Wtime();
    own = text.size() / nodes + 1;
    text.resize(own * nodes + len + 1, ' ');
    for (int n = 0; n < nodes; n++) blocks += text.substr(n * own, own + len + 1);
  }
  MPI_Bcast(&own, 1, MPI_INT, 0, world);
  const int span = own + len + 1;
  std::string block(span, ' ');
  MPI_Scatter(blocks.data(), span, MPI_CHAR, &block[0], span, MPI_CHAR, 0, world);

  const bool ring = strcmp(argv[3], "b2") == 0;
  unsigned hits = 0, sum = 0;
  MPI_Request requests[2];
  // post the receive early so that it overlaps with the counting
  if (ring) MPI_Irecv(&sum, 1, MPI_UNSIGNED, MPI_ANY_SOURCE, 1, world, &requests[0]);
  for (int i = 1; i <= own; i++)
    hits += !inWord(block[i - 1]) && !inWord(block[i + len]) && block.compare(i, len, key) == 0;

  if (ring) {
    if (self != 0) {
      MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
      hits += sum;
    }
    MPI_Isend(&hits, 1, MPI_UNSIGNED, (self + 1) % nodes, 1, world, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  } else {
    MPI_Reduce(&hits, &sum, 1, MPI_UNSIGNED, MPI_SUM, 0, world);
  }

  if (self == 0) {
    const double took = MPI_Wtime() - started;
    std::cout << "Word Frequency: " << key << " -> " << sum << "\n\nTime: " << std::fixed
              << std::setprecision(8) << took << "\n";
  }
  return MPI_Finalize();
}
