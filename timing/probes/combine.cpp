// Times the combining step of part B alone, for vectors of any length and for ranks that are late.
//
// `tree` is MPI_Reduce. `ring` is b2's lap, 0 -> 1 -> ... -> 0, with a long vector cut into pieces
// so that every link can carry one at once.

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "common/command/command_line.hpp"
#include "common/command/errors.hpp"
#include "common/files/timings_file.hpp"
#include "common/mpi/session.hpp"
#include "common/partition.hpp"

using namespace mpilab;

namespace {

using Vector = std::vector<std::uint64_t>;
constexpr int tag = 0;
constexpr int reply_tag = 1;

struct Options {
  std::string method;
  std::int64_t bytes = 8;
  std::int64_t piece = 32768;
  std::int64_t stagger = -1;
  std::int64_t iterations = 1;
  std::string timings;
};

Options parse(int argc, char** argv) {
  Options options;
  CommandLine line("combine", "Adds up one vector from each rank.");
  line.choice("METHOD", options.method, {"tree", "ring"}, "MPI_Reduce, or a pipelined ring");
  line.integer("--bytes", options.bytes, 8, 1 << 30, "The vector's size");
  line.integer("--piece", options.piece, 8, 1 << 30, "The size of the ring's messages");
  line.integer("--stagger", options.stagger, 0, 100'000, "Each rank is this many µs later");
  line.integer("--iterations", options.iterations, 1, 100'000, "Report the median of this many");
  line.text("--timings", "FILE", options.timings, "Gets the time, as JSON");
  line.parse(argc, argv);
  return options;
}

void sum_round_ring(MPI_Comm comm, const Vector& mine, Vector& total, std::size_t piece_bytes) {
  const int rank = rank_in(comm);
  const int next = (rank + 1) % size_of(comm);
  const int previous = (rank + size_of(comm) - 1) % size_of(comm);
  std::vector<MPI_Request> requests;
  for (const Range piece : pieces(mine.size(), piece_bytes / sizeof(std::uint64_t))) {
    const int count = static_cast<int>(piece.size());
    std::uint64_t* sum = &total[piece.begin];
    if (rank == master) {
      MPI_Irecv(sum, count, MPI_UINT64_T, previous, tag, comm, &requests.emplace_back());
      MPI_Isend(&mine[piece.begin], count, MPI_UINT64_T, next, tag, comm, &requests.emplace_back());
    } else {
      MPI_Recv(sum, count, MPI_UINT64_T, previous, tag, comm, MPI_STATUS_IGNORE);
      for (int i = 0; i < count; ++i) sum[i] += mine[piece.begin + i];
      MPI_Isend(sum, count, MPI_UINT64_T, next, tag, comm, &requests.emplace_back());
    }
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

/// The master keeps the time. With a stagger the last rank does, from when it is ready until the
/// master says that it has the total, so that no two clocks need agree.
void combine(MPI_Comm comm, int argc, char** argv) {
  const Options options = parse(argc, argv);
  const int rank = rank_in(comm);
  const std::uint64_t ranks = size_of(comm);
  const int timer = options.stagger < 0 ? master : size_of(comm) - 1;
  const Vector mine(options.bytes / sizeof(std::uint64_t), rank + 1);
  Vector total(mine.size());

  std::vector<double> times;
  for (int iteration = 0; iteration < options.iterations; ++iteration) {
    if (iteration > 0) MPI_Barrier(comm);  // simulated ranks start together, and need only one
    if (options.stagger > 0) usleep(static_cast<useconds_t>(rank * options.stagger));
    const double start = MPI_Wtime();
    if (options.method == "ring") {
      sum_round_ring(comm, mine, total, options.piece);
    } else {
      MPI_Reduce(mine.data(), total.data(), static_cast<int>(mine.size()), MPI_UINT64_T, MPI_SUM,
                 master, comm);
    }
    if (timer != master) {
      if (rank == master) MPI_Send(nullptr, 0, MPI_BYTE, timer, reply_tag, comm);
      if (rank == timer) MPI_Recv(nullptr, 0, MPI_BYTE, master, reply_tag, comm, MPI_STATUS_IGNORE);
    }
    times.push_back(MPI_Wtime() - start);
  }

  const auto is_right = [&](std::uint64_t sum) { return sum == ranks * (ranks + 1) / 2; };
  if (rank == master && !std::ranges::all_of(total, is_right)) throw InputError("the sum is wrong");
  if (rank != timer) return;
  std::ranges::sort(times);
  write_timings(options.timings, {"combine", options.method, size_of(comm)},
                {{"combine", times[times.size() / 2]}});
}

}  // namespace

int main(int argc, char** argv) { return run_lab(argc, argv, combine); }
