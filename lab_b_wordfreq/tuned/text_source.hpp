#pragma once

#include <mpi.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "common/mpi/stopwatch.hpp"
#include "options.hpp"

namespace mpilab {

/// Brings each rank its part of the text, in the way that --read names. Every rank makes each call.
class TextSource {
 public:
  using Count = std::function<void(std::string_view text)>;

  virtual ~TextSource() = default;

  /// Calls `count` with this rank's words, some at a time and as valid UTF-8, and times that.
  virtual void deliver(Stopwatch& stopwatch, const Count& count) = 0;

  /// Ends all ranks with an InputError if any met one in its part. Otherwise it returns, on the
  /// master, the notes about other spellings of WORD.
  virtual std::string finish() = 0;
};

/// Ends all ranks with an InputError if the text cannot be used, or --timings cannot be written.
std::unique_ptr<TextSource> open_text(MPI_Comm comm, const WordfreqOptions& options);

}  // namespace mpilab
