#include "options.hpp"

#include <climits>
#include <vector>

#include "common/command/command_line.hpp"
#include "common/command/cost_report.hpp"
#include "common/command/errors.hpp"

namespace mpilab {
namespace {

constexpr std::int64_t max_bytes = std::int64_t{1} << 50;
constexpr int max_schedule_ranks = 16384;

}  // namespace

BroadcastLabOptions parse_broadcast_options(int ranks, int argc, char** argv) {
  std::vector<std::string> names;
  names.reserve(broadcast_algorithms.size() + 1);
  for (const auto& algorithm : broadcast_algorithms) names.emplace_back(algorithm.name);
  names.emplace_back("mpi");

  BroadcastLabOptions options;
  options.ranks = ranks;
  CommandLine line(MPILAB_LAB,
                   "Broadcasts a message, checks every byte, and prints the cost.\n"
                   "Run it with mpirun -n P, or alone with --schedule.");
  line.choice("--algorithm", options.name, names, "How it travels (default: optimal)");
  line.integer("--bytes", options.bytes, 0, max_bytes, "The message's size (default: 1048576)");
  line.integer("--blocks", options.blocks, 1, max_broadcast_blocks,
               "Blocks to cut it into (default: the best number for --alpha and --beta)");
  line.integer("--root", options.root, 0, INT_MAX, "The rank that has it (default: 0)");
  add_cost_model_options(line, options.model);
  line.integer("--schedule", options.ranks, 1, max_schedule_ranks,
               "Only print the schedule for this many ranks, as CSV");
  line.text("--timings", "FILE", options.timings, "Also write the time as JSON");
  line.parse(argc, argv);

  options.schedule_only = line.given("--schedule");
  if (options.name != "mpi") options.algorithm = &broadcast_algorithm(options.name);
  if (options.root >= options.ranks) {
    throw UsageError("--root must be a rank from 0 to {}, not {}", options.ranks - 1, options.root);
  }
  if (options.schedule_only && !options.algorithm) {
    throw UsageError("--algorithm mpi has no schedule to print: the library keeps its own");
  }
  if (options.schedule_only && line.given("--timings")) {
    throw UsageError("--schedule runs nothing, so it has no --timings");
  }
  if (!line.given("--blocks")) {
    options.blocks = options.algorithm ? best_blocks(*options.algorithm, options.ranks,
                                                     options.bytes, options.model)
                                       : 1;
  }
  return options;
}

}  // namespace mpilab
