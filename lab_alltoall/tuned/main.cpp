// The all-to-all lab: runs one algorithm, checks every byte, and prints its cost beside the bound.

#include <algorithm>
#include <optional>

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

/// The master reads and schedules a product's factors. The others need only the phases.
void share_factors(MPI_Comm comm, Topology& topology) {
  on_master(comm, [&] { read_factors(topology); });
  topology.sides.clear();
  for (Factor& factor : topology.factors) {
    MPI_Bcast(&factor.nodes, 1, MPI_INT, master, comm);
    factor.phase.resize(factor.pair(factor.nodes, 0));
    MPI_Bcast(factor.phase.data(), factor.nodes * factor.nodes, MPI_INT, master, comm);
    factor.phases = std::ranges::max(factor.phase);
    topology.sides.push_back(factor.nodes);
  }
}

void print_schedule(const AlltoallOptions& options) {
  const std::size_t nodes = options.topology.nodes();
  require_memory(3 * nodes * nodes * sizeof(Transfer), "this schedule");
  const auto transfers = all_transfers(options.plan(), options.topology.nodes());
  fmt::print("step,source,dest,bytes\n");
  for (const Transfer& transfer : transfers) {
    fmt::print("{},{},{},{}\n", transfer.step, transfer.source, transfer.dest, transfer.bytes);
  }
}

/// Runs the exchange, checks it, and returns the seconds that it took.
double time_alltoall(MPI_Comm comm, const AlltoallOptions& options) {
  const Exchange exchange{size_of(comm), rank_in(comm), static_cast<std::size_t>(options.bytes)};
  const int rank = exchange.rank;
  const AlltoallSchedule schedule =
      options.uses_library() ? AlltoallSchedule{exchange.scratch(), {}} : options.plan()(rank);
  const Buffer<std::byte> memory = allocate_on_every_rank(comm, schedule.memory);

  const auto block_at = [&](std::size_t place) {
    return memory.span().subspan(place, exchange.block);
  };
  const auto pattern = [&](int source, int dest) {
    return Pattern(source * exchange.ranks + dest);
  };
  for (int peer = 0; peer < exchange.ranks; ++peer) {
    pattern(rank, peer).write(block_at(exchange.input(peer)));
    pattern(peer, rank).write_opposite(block_at(exchange.output(peer)));
  }

  const double seconds = time_collective(comm, [&] {
    if (options.uses_library()) {
      const int count = static_cast<int>(exchange.block);
      MPI_Alltoall(memory.data(), count, MPI_BYTE, memory.data() + exchange.output(0), count,
                   MPI_BYTE, comm);
    } else {
      execute_alltoall(comm, schedule, memory.data());
    }
  });

  on_every_rank(comm, [&] {
    for (int peer = 0; peer < exchange.ranks; ++peer) {
      const std::size_t wrong = pattern(peer, rank).first_mismatch(block_at(exchange.output(peer)));
      if (wrong < exchange.block) {
        throw InputError("byte {} from rank {} is wrong on rank {}", wrong, peer, rank);
      }
    }
  });
  return seconds;
}

void report(const AlltoallOptions& options, double seconds) {
  const int ranks = options.topology.nodes();
  std::optional<Traffic> traffic;
  if (!options.uses_library()) {
    traffic = measure_traffic(options.topology, all_transfers(options.plan(), ranks));
  }
  const Cost bound = alltoall_bound(options.topology, options.bytes);

  write_timings(options.timings, {MPILAB_LAB, options.algorithm, ranks}, {{"alltoall", seconds}});
  fmt::print("algorithm: {}\n", options.algorithm);
  fmt::print("bounds for: {}\n", options.topology.wraps() ? "messages between neighbours"
                                                          : "direct messages without contention");
  print_costs(traffic ? std::optional(traffic->cost) : std::nullopt, options.model, bound,
              options.model.seconds(bound));
  if (traffic) {
    fmt::print("longest route: {}\nmost on a link: {}\n", traffic->longest_route,
               traffic->most_on_a_link);
  }
  fmt::print("verified: {} bytes on each of {} ranks\n", options.bytes * ranks, ranks);
  fmt::print("time: {:.9f}\n", seconds);
}

void alltoall_lab(MPI_Comm comm, int argc, char** argv) {
  AlltoallOptions options = parse_alltoall_options(argc, argv);
  if (options.topology.shape == Shape::product) share_factors(comm, options.topology);
  if (options.schedule_only) {
    on_master(comm, [&] { print_schedule(options); });
    return;
  }
  if (const int nodes = options.topology.nodes(); nodes != size_of(comm)) {
    throw UsageError("{0} has {1} nodes, but there are {2} ranks; start it with -n {1}",
                     options.topology_name, nodes, size_of(comm));
  }
  on_master(comm, [&] {
    check_writable(options.timings);
    for (const std::string& file : options.topology.files) check_writable(options.timings, {file});
  });

  const double seconds = time_alltoall(comm, options);
  if (rank_in(comm) == master) report(options, seconds);
}

}  // namespace

int main(int argc, char** argv) { return run_lab(argc, argv, alltoall_lab); }
