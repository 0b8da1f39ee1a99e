#include "options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <climits>

#include "common/command/command_line.hpp"
#include "common/command/cost_report.hpp"
#include "common/command/errors.hpp"

namespace mpilab {

constexpr std::int64_t max_block_bytes = std::int64_t{1} << 40;

AlltoallOptions parse_alltoall_options(int argc, char** argv) {
  AlltoallOptions options;
  CommandLine line(
      MPILAB_LAB,
      "Sends a block from every rank to every rank, checks every byte, and prints "
      "the cost.\n"
      "Run it with mpirun -n P, where the topology has P nodes, or alone with --schedule.");
  line.text("--topology", "T", options.topology_name,
            "ring:P, torus:NxN, mesh:A, mesh:AxB, mesh:AxBxC or product:G1.txt,G2.txt (required)");
  line.integer("--bytes", options.bytes, 0, max_block_bytes, "A block's size (default: 4096)");
  line.choice("--algorithm", options.algorithm,
              {"indirect", "phased", "shifts", "pairwise", "bruck", "at-once", "mpi"},
              "(default: indirect on a ring or torus, and phased on a mesh or product)");
  add_cost_model_options(line, options.model);
  line.flag("--schedule", options.schedule_only, "Only print the schedule, as CSV");
  line.text("--timings", "FILE", options.timings, "Also write the time as JSON");
  line.parse(argc, argv);

  if (!line.given("--topology")) {
    throw UsageError("--topology is required (see " MPILAB_LAB " --help)");
  }
  options.topology = parse_topology(options.topology_name);
  const auto suited = algorithms_for(options.topology.shape);
  if (options.algorithm.empty()) options.algorithm = suited.front();
  if (!options.uses_library() && !std::ranges::contains(suited, options.algorithm)) {
    throw UsageError("--algorithm {} does not run on {}; choose {} or mpi", options.algorithm,
                     options.topology_name, fmt::join(suited, ", "));
  }
  if (options.schedule_only && options.uses_library()) {
    throw UsageError("--algorithm mpi has no schedule to print: the library keeps its own");
  }
  if (options.uses_library() && options.bytes > INT_MAX) {
    throw UsageError("--bytes: MPI_Alltoall takes blocks of at most {} bytes", INT_MAX);
  }
  if (options.schedule_only && line.given("--timings")) {
    throw UsageError("--schedule runs nothing, so it has no --timings");
  }
  return options;
}

}  // namespace mpilab
