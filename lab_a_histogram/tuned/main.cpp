// The tuned program of lab A. It has the steps of ../main.cpp, with flags and for large images.

#include <algorithm>
#include <functional>

#include "common/command/errors.hpp"
#include "common/files/network.hpp"
#include "common/files/output_file.hpp"
#include "common/mpi/session.hpp"
#include "common/mpi/stopwatch.hpp"
#include "count_pixels.hpp"
#include "neighbours.hpp"
#include "options.hpp"
#include "pixel_source.hpp"
#include "tree_links.hpp"

using namespace mpilab;

namespace {

Network read_network_for(const HistogramOptions& options, int ranks) {
  Network network = read_network(options.matrix, options.initiator);
  if (network.nodes != ranks) {
    throw InputError("{0}: the matrix has {1} nodes but there are {2} ranks; run with -n {1}",
                     options.matrix, network.nodes, ranks);
  }
  if (!options.initiator && !network.initiator) {
    throw InputError("{}: INITIATOR is '-', but there is no line 'initiator X'", options.matrix);
  }
  return network;
}

bool scatter_is_initiator(MPI_Comm comm, const Network& network) {
  std::vector<char> flags(network.nodes);
  if (network.initiator) flags[*network.initiator] = 1;
  char flag = 0;
  MPI_Scatter(flags.data(), 1, MPI_CHAR, &flag, 1, MPI_CHAR, master, comm);
  return flag != 0;
}

void write_histogram(const std::string& path, const Histogram& histogram) {
  std::string lines;
  for (const long count : histogram) lines += fmt::format("{}\n", count);
  write_file(path, lines);
}

void write_tree(const std::string& path, const std::vector<Link>& links) {
  std::string lines = "digraph tree {\n";
  for (const Link link : links) lines += fmt::format("  {} -> {}\n", link.parent, link.child);
  write_file(path, lines + "}\n");
}

void histogram_lab(MPI_Comm comm, int argc, char** argv) {
  const HistogramOptions options = parse_histogram_options(argc, argv);
  const int ranks = size_of(comm);

  Network network;
  on_master(comm, [&] { network = read_network_for(options, ranks); });
  if (options.initiator && *options.initiator >= ranks) {
    throw UsageError("INITIATOR must be a rank from 0 to {}, not {}", ranks - 1,
                     *options.initiator);
  }
  const auto input = open_pixels(comm, options);
  const bool is_initiator = scatter_is_initiator(comm, network);
  const std::vector<int> neighbours = scatter_neighbours(comm, network.links);

  // The handout allows no collective but the scatters, so only --timings adds any.
  const bool wants_phases = !options.timings.empty();
  if (wants_phases)
    MPI_Barrier(comm);  // so that a rank that is late is not timed as a slow scatter
  Stopwatch stopwatch(wants_phases);
  Histogram own{};
  input->deliver(stopwatch, [&](std::span<const std::uint8_t> part) {
    const auto counts = count_pixels(part, options.kernel);
    std::ranges::transform(own, counts, own.begin(), std::plus{});
  });
  const TreeNode node = options.traversal == "echo"    ? echo_tree(comm, neighbours, is_initiator)
                        : options.traversal == "tarry" ? tarry_tree(comm, neighbours, is_initiator)
                                                       : bfs_tree(comm, neighbours, is_initiator);
  stopwatch.lap("search");
  const Histogram sum = sum_up_tree(comm, node, own);
  stopwatch.lap("combine");
  if (wants_phases) stopwatch.stop(comm, /*all_kept_time=*/true);
  input->finish();
  const std::vector<Link> links =
      options.tree.empty() ? std::vector<Link>{} : collect_links(comm, node);

  if (!is_initiator) return;
  if (!options.tree.empty()) write_tree(options.tree, links);
  write_timings(options.timings, {MPILAB_LAB, options.traversal, ranks}, stopwatch.phases());
  write_histogram(options.output, sum);
}

}  // namespace

int main(int argc, char** argv) { return run_lab(argc, argv, histogram_lab); }
