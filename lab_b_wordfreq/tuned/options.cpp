#include "options.hpp"

#include <algorithm>
#include <string_view>

#include "common/command/errors.hpp"
#include "common/files/encoding.hpp"

namespace mpilab {
namespace {

/// This decides whether the second positional argument is WORD or METHOD.
bool asks_for_top(int argc, char** argv) {
  return std::any_of(argv + 1, argv + argc, [](std::string_view argument) {
    return argument == "--top" || argument.starts_with("--top=");
  });
}

}  // namespace

WordfreqOptions parse_wordfreq_options(int argc, char** argv) {
  WordfreqOptions options;
  std::string method;
  std::string words;
  std::int64_t top = 0;
  CommandLine line(
      MPILAB_LAB, "Counts a word in a text, or with --top all its words. Run it with mpirun -n P.");
  line.text("FILE", "", options.file, "The text");
  if (!asks_for_top(argc, argv)) line.text("WORD", "", options.word, "The word to count");
  line.choice("METHOD", method, {"b1", "b2", "reduce", "ring"},
              "Add up the counts with MPI_Reduce (b1) or round a ring (b2)");
  line.integer("--top", top, 0, INT64_MAX,
               "In place of WORD: list this many of the commonest words, or 0 for all");
  line.flag("--ignore-case", options.rule.ignore_case, "Fold case before comparing");
  line.choice("--words", words, {"letters", "course"},
              "A word is a run of Unicode letters and marks (default), or of ASCII A to z");
  line.text("--encoding", "NAME", options.encoding,
            "The encoding of a FILE with no byte-order mark (default: UTF-8)");
  line.text("--timings", "FILE", options.timings, "Write the phases' times as JSON");
  const KernelOption kernel(line);
  const ReadOption reading(line);
  line.parse(argc, argv);

  if (line.given("--top")) options.top = top;
  options.use_ring = method == "b2" || method == "ring";
  options.rule.course = words == "course";
  options.kernel = kernel.chosen();
  options.reading = reading.chosen();
  check_is_word(options.word, options.rule);
  if (!is_known_encoding(options.encoding)) {
    throw UsageError("--encoding: '{}' is unknown; try UTF-16LE, latin1 or windows-1252",
                     options.encoding);
  }
  return options;
}

}  // namespace mpilab
