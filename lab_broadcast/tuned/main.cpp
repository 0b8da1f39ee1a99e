// The broadcast lab: runs one algorithm, checks every byte, and prints its cost beside the bound.

#include <optional>

#include "../plan.hpp"
#include "checker.hpp"
#include "common/command/cost_report.hpp"
#include "common/command/errors.hpp"
#include "common/files/output_file.hpp"
#include "common/files/timings_file.hpp"
#include "common/mpi/session.hpp"
#include "common/mpi/trial.hpp"
#include "execute.hpp"
#include "options.hpp"

using namespace mpilab;

namespace {

void print_schedule(const BroadcastLabOptions& options) {
  const int ranks = options.ranks;
  const auto schedules = all_schedules(*options.algorithm, ranks, options.blocks);
  fmt::print("round,source,dest,block\n");
  for (int round = 0; round < schedules[0].rounds; ++round) {
    for (int source = 0; source < ranks; ++source) {
      const BlockMessage send = schedules[(source - options.root + ranks) % ranks].at(round).send;
      if (send.peer == nobody) continue;
      for (std::size_t block = send.blocks.begin; block < send.blocks.end; ++block) {
        fmt::print("{},{},{},{}\n", round, source, (send.peer + options.root) % ranks, block);
      }
    }
  }
}

double time_broadcast(MPI_Comm comm, const BroadcastLabOptions& options,
                      std::span<std::byte> data) {
  const int root = options.root;
  if (options.algorithm) {
    const BroadcastSchedule schedule =
        options.algorithm->schedule(options.ranks, rank_from_root(comm, root), options.blocks);
    return time_collective(
        comm, [&] { execute_broadcast(comm, schedule, root, data.data(), data.size()); });
  }
  const std::size_t calls =
      std::max<std::size_t>(options.blocks, pieces(data.size(), max_bytes_per_call).size());
  return time_collective(comm, [&] {
    for (std::size_t call = 0; call < calls; ++call) {
      const Range block = even_part(data.size(), calls, call);
      MPI_Bcast(data.data() + block.begin, static_cast<int>(block.size()), MPI_BYTE, root, comm);
    }
  });
}

void report(const BroadcastLabOptions& options, double seconds) {
  const int ranks = options.ranks;
  std::optional<Cost> cost;
  if (options.algorithm) {
    cost =
        replay_broadcast(all_schedules(*options.algorithm, ranks, options.blocks), options.bytes);
  }
  // A message of several blocks escapes the bound for N, and only that for one block holds.
  const bool pipelined = options.algorithm && options.algorithm->pipelined;
  const Cost bound = broadcast_bound(ranks, options.bytes, pipelined ? options.blocks : 1);

  write_timings(options.timings, {MPILAB_LAB, options.name, ranks}, {{"broadcast", seconds}});
  fmt::print("algorithm: {}\nblocks: {}\n", options.name, options.blocks);
  print_costs(cost, options.model, bound,
              least_broadcast_seconds(ranks, options.bytes, options.model));
  fmt::print("verified: {} bytes on each of {} ranks\n", options.bytes, ranks);
  fmt::print("time: {:.9f}\n", seconds);
}

void broadcast_lab(MPI_Comm comm, int argc, char** argv) {
  const BroadcastLabOptions options = parse_broadcast_options(size_of(comm), argc, argv);
  const int rank = rank_in(comm);
  if (options.schedule_only) {
    if (rank == master) print_schedule(options);
    return;
  }
  on_master(comm, [&] { check_writable(options.timings); });

  const Buffer<std::byte> data = allocate_on_every_rank(comm, options.bytes);
  const Pattern message(options.root);
  if (rank == options.root) {
    message.write(data.span());
  } else {
    message.write_opposite(data.span());
  }

  const double seconds = time_broadcast(comm, options, data.span());

  on_every_rank(comm, [&] {
    const std::size_t wrong = message.first_mismatch(data.span());
    if (wrong < data.size()) throw InputError("byte {} is wrong on rank {}", wrong, rank);
  });
  if (rank == master) report(options, seconds);
}

}  // namespace

int main(int argc, char** argv) { return run_lab(argc, argv, broadcast_lab); }
