#include "options.hpp"

#include <climits>

#include "common/command/errors.hpp"
#include "common/files/output_file.hpp"

namespace mpilab {

HistogramOptions parse_histogram_options(int argc, char** argv) {
  HistogramOptions options;
  std::string initiator;
  CommandLine line(MPILAB_LAB,
                   "Counts an image's grey levels, and sums the counts over a spanning tree.\n"
                   "Run it with mpirun -n P, where the network has P nodes.");
  line.text("IMAGE", "", options.image, "An 8-bit PGM image, plain or binary");
  line.text("MATRIX", "", options.matrix, "The network's adjacency matrix");
  line.text("INITIATOR", "", initiator,
            "The rank that starts the search, from 0; or - for MATRIX's line 'initiator X'");
  line.text("OUTPUT", "", options.output, "Gets 256 lines, one count each");
  line.choice("--traversal", options.traversal, {"bfs", "echo", "tarry"},
              "How the tree is found (default: bfs)");
  line.text("--tree", "FILE", options.tree, "Write the tree for Graphviz");
  line.text("--timings", "FILE", options.timings, "Write the phases' times as JSON");
  const KernelOption kernel(line);
  const ReadOption reading(line);
  line.parse(argc, argv);

  options.kernel = kernel.chosen();
  options.reading = reading.chosen();
  if (initiator != "-") {
    const std::int64_t rank = parse_integer(initiator).value_or(-1);
    if (rank < 0 || rank > INT_MAX) {
      throw UsageError("INITIATOR must be a rank, counted from 0, or '-', not '{}'", initiator);
    }
    options.initiator = static_cast<int>(rank);
  }
  return options;
}

void check_outputs(const HistogramOptions& options) {
  check_writable(options.output, {options.image, options.matrix});
  check_writable(options.tree, {options.image, options.matrix, options.output});
  check_writable(options.timings, {options.image, options.matrix, options.output, options.tree});
}

}  // namespace mpilab
