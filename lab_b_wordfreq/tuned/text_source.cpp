#include "text_source.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "common/files/output_file.hpp"
#include "common/mpi/session.hpp"
#include "common/mpi/trial.hpp"
#include "common/tuning/own_reading.hpp"
#include "common/tuning/scatter_in_rounds.hpp"
#include "count_word.hpp"
#include "spelling.hpp"
#include "text_file.hpp"
#include "text_in_parts.hpp"

namespace mpilab {
namespace {

class ScatteredText : public TextSource {
 public:
  /// Only the master has the `file`. --top takes one round, because adding up a table for each
  /// would cost more than it saves.
  ScatteredText(MPI_Comm comm, const WordfreqOptions& options, std::unique_ptr<TextFile> file)
      : options_(options),
        file_(std::move(file)),
        scatter_(
            comm,
            [&](std::size_t parts) {
              return cut_between_words(file_->text(), parts, options.rule);
            },
            options.top ? SIZE_MAX : ScatterInRounds::cached_bytes) {}

  void deliver(Stopwatch& stopwatch, const Count& count) override {
    scatter_.run(file_ ? file_->text().data() : nullptr, stopwatch, [&](auto part) {
      count({reinterpret_cast<const char*>(part.data()), part.size()});
    });
  }

  std::string finish() override {
    if (!file_) return "";
    std::vector<Spelling> spellings = other_spellings(options_.word);
    count_spellings(file_->text(), options_, spellings);
    return spelling_notes(spellings);
  }

 private:
  const WordfreqOptions& options_;
  std::unique_ptr<TextFile> file_;
  ScatterInRounds scatter_;
};

class OwnText : public TextSource {
 public:
  OwnText(MPI_Comm comm, const WordfreqOptions& options)
      : comm_(comm),
        options_(options),
        spellings_(other_spellings(options.word)),
        reading_(comm, options.file),
        parts_{reading_.file(), {}, options.rule, options.kernel, longest_match(options.word)} {
    on_every_rank(comm, [&] { parts_.text = locate_text(reading_.file(), options.encoding); });
    for (const Spelling& other : spellings_) {
      parts_.longest_word = std::max(parts_.longest_word, longest_match(other.word));
    }
    if (options.top) {
      parts_.longest_word = SIZE_MAX;
      parts_.block_bytes = parts_.window_bytes;  // each block costs a table
    }
  }

  void deliver(Stopwatch& stopwatch, const Count& count) override {
    reading_.run(parts_.text, stopwatch, [&](Range share) {
      invalid_ = parts_.read(share, [&](std::string_view text) {
        count(text);
        count_spellings(text, options_, spellings_);
      });
    });
  }

  std::string finish() override {
    reading_.finish();
    // Finding the line reads all that comes before it, so only one rank does.
    fail_together(comm_, invalid_ != std::string_view::npos, [&] { parts_.refuse(invalid_); });
    for (Spelling& other : spellings_) {
      MPI_Allreduce(MPI_IN_PLACE, &other.count, 1, MPI_UINT64_T, MPI_SUM, comm_);
    }
    return spelling_notes(spellings_);
  }

 private:
  MPI_Comm comm_;
  const WordfreqOptions& options_;
  std::vector<Spelling> spellings_;
  OwnReading reading_;
  TextInParts parts_;
  std::size_t invalid_ = std::string_view::npos;
};

}  // namespace

std::unique_ptr<TextSource> open_text(MPI_Comm comm, const WordfreqOptions& options) {
  std::unique_ptr<TextFile> file;
  on_master(comm, [&] {
    check_writable(options.timings, {options.file});
    if (options.reading == Reading::own) return;
    file = std::make_unique<TextFile>(options.file, options.encoding);
    file->validate(options.kernel, size_of(comm));
  });
  if (options.reading == Reading::own) return std::make_unique<OwnText>(comm, options);
  return std::make_unique<ScatteredText>(comm, options, std::move(file));
}

}  // namespace mpilab
