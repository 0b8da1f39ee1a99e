// A student's program for the simulator's tests. Its first argument chooses what it does.
#include <mpi.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr int SEED = 1;  // SimGrid's mpi.h has a macro of this name
int rank = 0;
int ranks = 0;
std::vector<int> global;
MPI_Comm world() { return MPI_COMM_WORLD; }

/// Prints half the time of a round trip of `bytes` from rank `from` to each other rank.
void ping(int from, int bytes) {
  std::vector<char> data(bytes);
  for (int peer = 0; peer < ranks; ++peer) {
    if (rank == from && peer != from) {
      const double start = MPI_Wtime();
      MPI_Ssend(data.data(), bytes, MPI_CHAR, peer, 0, world());
      MPI_Recv(data.data(), bytes, MPI_CHAR, peer, 0, world(), MPI_STATUS_IGNORE);
      std::printf("%.12f\n", (MPI_Wtime() - start) / 2);
    } else if (rank == peer && peer != from) {
      MPI_Recv(data.data(), bytes, MPI_CHAR, from, 0, world(), MPI_STATUS_IGNORE);
      MPI_Ssend(data.data(), bytes, MPI_CHAR, from, 0, world());
    }
  }
}

void own_state() {
  global.push_back(rank);
  std::srand(rank + SEED);
  MPI_Barrier(world());
  std::printf("%d %zu %d\n", global.back(), global.size(), std::rand() % 99999 + 1);
}

/// Rank 1 waits in a probe or a polling loop for a message that is sent after 3 s.
void wait_long(bool polling) {
  const auto start = std::chrono::steady_clock::now();
  int value = 0;
  if (rank == 0) {
    sleep(3);
    MPI_Send(&value, 1, MPI_INT, 1, 0, world());
    return;
  }
  if (!polling) MPI_Probe(0, 0, world(), MPI_STATUS_IGNORE);
  for (int found = polling ? 0 : 1; found == 0;)
    MPI_Iprobe(0, 0, world(), &found, MPI_STATUS_IGNORE);
  MPI_Recv(&value, 1, MPI_INT, 0, 0, world(), MPI_STATUS_IGNORE);
  const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - start;
  std::printf("%.9f\n", waited.count());
}

void fail(const std::string& how) {
  int value = 0;
  if (how == "deadlock") MPI_Recv(&value, 1, MPI_INT, 0, 0, world(), MPI_STATUS_IGNORE);
  if (how == "probe") MPI_Probe(0, 0, world(), MPI_STATUS_IGNORE);
  if (how == "abort") MPI_Abort(world(), 7);
  if (how == "abort-0") MPI_Abort(world(), 0);
  if (how == "leave") std::exit(0);
  if (how == "throw") throw std::runtime_error("no such luck");
  if (how == "bad-rank") MPI_Send(&value, 1, MPI_INT, ranks, 0, world());
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(world(), &rank);
  MPI_Comm_size(world(), &ranks);
  const std::string what = argv[1];
  if (what == "ping") ping(std::stoi(argv[2]), std::stoi(argv[3]));
  if (what == "state") own_state();
  if (what == "wait") wait_long(argc > 2);
  if (what == "fail" && rank == 1) fail(argv[2]);
  MPI_Finalize();
  std::exit(what == "status" && rank == 1 ? 5 : 0);
}
