// repeat_calls KIND ROUNDS: pairs of ranks repeat a few cheap MPI calls. Prints the seconds a call.
#include <mpi.h>

#include <array>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

namespace {

int other = 0;
int out = 0;
int in = 0;

// Each makes one round, and returns how many calls that was.
int blocking() {
  MPI_Send(&out, 1, MPI_INT, other, 0, MPI_COMM_WORLD);
  MPI_Recv(&in, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return 2;
}

int distinct_tags() {
  static int tag = 0;
  MPI_Send(&out, 1, MPI_INT, other, ++tag, MPI_COMM_WORLD);
  MPI_Recv(&in, 1, MPI_INT, other, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return 2;
}

int non_blocking() {
  std::array<MPI_Request, 2> requests{};
  MPI_Irecv(&in, 1, MPI_INT, other, 0, MPI_COMM_WORLD, requests.data());
  MPI_Isend(&out, 1, MPI_INT, other, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  return 3;
}

/// A halo exchange of `Bytes`. The tracer hashes a sample of the buffer before and after.
template <std::size_t Bytes>
int large() {
  static std::vector<char> sent(Bytes, 1);
  static std::vector<char> received(Bytes);
  std::array<MPI_Request, 2> requests{};
  MPI_Irecv(received.data(), Bytes, MPI_CHAR, other, 0, MPI_COMM_WORLD, requests.data());
  MPI_Isend(sent.data(), Bytes, MPI_CHAR, other, 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  return 3;
}

int collective() {
  MPI_Allreduce(&out, &in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return 1;
}

int polling() {
  MPI_Iprobe(other, 0, MPI_COMM_WORLD, &in, MPI_STATUS_IGNORE);
  return 1;
}

int deadlock() {
  MPI_Recv(&in, 1, MPI_INT, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::map<std::string, int (*)()> kinds{
      {"blocking", blocking},       {"tags", distinct_tags},  {"non-blocking", non_blocking},
      {"collective", collective},   {"polling", polling},     {"deadlock", deadlock},
      {"256-kB", large<256 << 10>}, {"1-MB", large<1 << 20>}, {"4-MB", large<4 << 20>}};
  const auto round = kinds.at(argv[1]);
  const long rounds = std::stol(argv[2]);
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  other = rank ^ 1;

  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  double calls = 0;
  for (long i = 0; i < rounds; ++i) calls += round();
  if (rank == 0) std::printf("%g\n", (MPI_Wtime() - start) / calls);
  MPI_Finalize();
}
