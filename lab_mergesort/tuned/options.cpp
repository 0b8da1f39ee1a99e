#include "options.hpp"

#include "common/command/errors.hpp"
#include "number_list.hpp"

namespace mpilab {

SortOptions parse_sort_options(int argc, char** argv) {
  SortOptions options;
  CommandLine line(MPILAB_LAB, "Sorts 32-bit integers. Run it with mpirun -n P.");
  line.integer("[N]", options.count, 0, max_values, "How many values: rand() % 99999 + 1");
  line.choice("--algorithm", options.algorithm, {"tree", "samplesort"},
              "Merge up a tree (default), or exchange buckets by an all-to-all");
  line.integer("--seed", options.seed, INT32_MIN, UINT32_MAX, "The seed of rand() (default: 1)");
  line.text("--input", "FILE", options.input, "Sort the integers in this file instead");
  line.text("--output", "FILE", options.output, "Write the sorted values, one a line");
  line.flag("--quiet", options.quiet, "Print only the time");
  line.text("--timings", "FILE", options.timings, "Write the phases' times as JSON");
  const KernelOption kernel(line);
  line.parse(argc, argv);

  options.kernel = kernel.chosen();
  if (options.count < 0 && options.input.empty()) {
    throw UsageError("give N or --input FILE (see {} --help)", MPILAB_LAB);
  }
  if (line.given("--seed") && !options.input.empty()) {
    throw UsageError("--seed makes values and --input reads them; give only one");
  }
  return options;
}

}  // namespace mpilab
