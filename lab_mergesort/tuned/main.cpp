// The tuned program of the sort. It has the steps of ../main.cpp, with flags and for large inputs,
// and the sample sort.

#include <cstdlib>

#include "../sample_sort.hpp"
#include "buckets.hpp"
#include "common/command/errors.hpp"
#include "common/files/output_file.hpp"
#include "common/mpi/scatter.hpp"
#include "common/mpi/session.hpp"
#include "common/mpi/stopwatch.hpp"
#include "kernels.hpp"
#include "merge_in_place.hpp"
#include "number_list.hpp"
#include "options.hpp"

using namespace mpilab;

namespace {

Buffer<std::int32_t> initial_values(const SortOptions& options) {
  if (!options.input.empty()) {
    Buffer<std::int32_t> values = read_numbers(options.input);
    if (options.count >= 0 && static_cast<std::size_t>(options.count) != values.size()) {
      throw InputError("{}: it holds {} values, but N is {}; leave N out", options.input,
                       values.size(), options.count);
    }
    return values;
  }
  require_room_to_sort(options.count);
  Buffer<std::int32_t> values(options.count);
  std::srand(static_cast<unsigned>(options.seed));
  for (std::int32_t& value : values.span()) value = std::rand() % 99999 + 1;
  return values;
}

/// Both algorithms begin with this, once every rank has made room.
Stopwatch scatter_and_sort(MPI_Comm comm, const Layout& layout, std::int32_t* values,
                           const SortOptions& options) {
  const SortKernels kernels = sort_kernels(options.kernel);
  MPI_Barrier(comm);  // so that a rank that is late is not timed as a slow scatter
  Stopwatch stopwatch(rank_in(comm) == master || !options.timings.empty());
  scatter_items(comm, layout, values, values, MPI_INT32_T);
  stopwatch.lap("scatter");
  kernels.sort(values, layout.mine.size());
  stopwatch.lap("sort");
  return stopwatch;
}

Stopwatch sort_by_tree(MPI_Comm comm, const Layout& layout, Buffer<std::int32_t>& values,
                       const SortOptions& options) {
  const MergeRoom room = room_to_merge(comm, layout.total);
  if (rank_in(comm) != master) values = Buffer<std::int32_t>(room.run);
  const Buffer<std::int32_t> incoming(room.incoming);

  Stopwatch stopwatch = scatter_and_sort(comm, layout, values.data(), options);
  merge_up_tree(comm, layout.total, values.data(), incoming.data(),
                sort_kernels(options.kernel).merge);
  stopwatch.lap("merge");
  return stopwatch;
}

Stopwatch sort_by_samples(MPI_Comm comm, const Layout& layout, Buffer<std::int32_t>& values,
                          const SortOptions& options) {
  const Buffer<std::int32_t> bucket(room_for_bucket(layout.total, size_of(comm)));
  if (rank_in(comm) != master) values = Buffer<std::int32_t>(bucket.size());

  Stopwatch stopwatch = scatter_and_sort(comm, layout, values.data(), options);
  const std::size_t longest = even_part(layout.total, size_of(comm), 0).size();
  const auto leaving = split_into_buckets(comm, values.data(), layout.mine.size(), longest);
  stopwatch.lap("split");
  const auto runs = fill_bucket(comm, layout.total, values.data(), leaving, bucket.data());
  stopwatch.lap("exchange");
  const auto sorted =
      merge_runs(bucket.data(), runs, values.data(), sort_kernels(options.kernel).merge);
  stopwatch.lap("merge");
  collect_buckets(comm, layout.total, sorted, values.data());
  stopwatch.lap("gather");
  return stopwatch;
}

void sort_lab(MPI_Comm comm, int argc, char** argv) {
  const SortOptions options = parse_sort_options(argc, argv);
  const bool is_master = rank_in(comm) == master;
  const int ranks = size_of(comm);
  const bool by_samples = options.algorithm == "samplesort";

  Buffer<std::int32_t> values;
  std::vector<Range> parts;
  on_master(comm, [&] {
    check_writable(options.output);
    check_writable(options.timings, {options.input, options.output});
    values = initial_values(options);
    if (by_samples) {
      const std::size_t held = values.size() + room_for_bucket(values.size(), ranks);
      require_memory(held * sizeof(std::int32_t), "this sample sort");
    }
    parts = even_parts(values.size(), ranks);
  });
  if (is_master && !options.quiet) {
    fmt::print("Number of Elements is {}\nElements in the unsorted array:\n", values.size());
    print_numbers(values.span());
  }

  const Layout layout = scatter_layout(comm, parts);
  const auto sort = by_samples ? sort_by_samples : sort_by_tree;
  Stopwatch stopwatch = sort(comm, layout, values, options);
  stopwatch.stop(comm, !options.timings.empty());

  if (!is_master) return;
  write_timings(options.timings, {MPILAB_LAB, options.algorithm, ranks}, stopwatch.phases());
  if (!options.output.empty()) write_numbers(options.output, values.span());
  if (!options.quiet) {
    fmt::print("Total number of Elements given as input : {}\nSorted array is:\n", values.size());
    print_numbers(values.span());
  }
  fmt::print("Quicksort {} ints on {} procs: {:f} secs\n", values.size(), ranks,
             stopwatch.seconds());
}

}  // namespace

int main(int argc, char** argv) { return run_lab(argc, argv, sort_lab); }
