// The tuned program of lab B. It has the steps of ../main.cpp, with flags and for large texts.

#include <utility>

#include "../combine.hpp"
#include "combine_tables.hpp"
#include "common/command/errors.hpp"
#include "common/mpi/session.hpp"
#include "common/mpi/stopwatch.hpp"
#include "common/tuning/own_reading.hpp"
#include "count_all_words.hpp"
#include "count_word.hpp"
#include "options.hpp"
#include "text_source.hpp"

using namespace mpilab;

namespace {

// Both count in this rank's part, combine the counts, and return what the master prints.

std::string find_one_word(MPI_Comm comm, TextSource& input, const WordfreqOptions& options,
                          Stopwatch& stopwatch) {
  long count = 0;
  input.deliver(stopwatch, [&](std::string_view text) {
    count += count_word(text, options.word, options.rule, options.kernel);
  });
  const long total = options.use_ring ? sum_round_ring(comm, count) : sum_by_reduce(comm, count);
  stopwatch.lap("combine");
  return fmt::format("Word Frequency: {} -> {}\n", options.word, total);
}

std::string find_top_words(MPI_Comm comm, TextSource& input, const WordfreqOptions& options,
                           Stopwatch& stopwatch) {
  TableSum tables;
  input.deliver(stopwatch, [&](std::string_view text) {
    tables.add(count_all_words(text, options.rule, options.kernel));
  });
  const WordTable table = std::move(tables).total();
  stopwatch.lap(options.reading == Reading::own ? OwnReading::phase : "count");
  const WordTable total =
      options.use_ring ? sum_tables_round_ring(comm, table) : sum_tables_by_reduce(comm, table);
  stopwatch.lap("combine");

  std::string lines;
  if (rank_in(comm) != master) return lines;
  for (const auto& [word, count] : commonest(total, options.top.value_or(0))) {
    lines += fmt::format("{} -> {}\n", word, count);
  }
  return lines;
}

void wordfreq_lab(MPI_Comm comm, int argc, char** argv) {
  const WordfreqOptions options = parse_wordfreq_options(argc, argv);
  const bool is_master = rank_in(comm) == master;
  const bool wants_phases = !options.timings.empty();

  const auto input = open_text(comm, options);

  MPI_Barrier(comm);  // so that a rank that is late is not timed as a slow scatter
  Stopwatch stopwatch(is_master || wants_phases);
  const auto find = options.top ? find_top_words : find_one_word;
  const std::string answer = find(comm, *input, options, stopwatch);
  stopwatch.stop(comm, wants_phases);
  const std::string notes = input->finish();

  if (!is_master) return;
  write_timings(options.timings, {MPILAB_LAB, options.use_ring ? "b2" : "b1", size_of(comm)},
                stopwatch.phases());
  fmt::print("{}time: {:.9f}\n", answer, stopwatch.seconds());
  fmt::print(stderr, "{}", notes);
}

}  // namespace

int main(int argc, char** argv) { return run_lab(argc, argv, wordfreq_lab); }
