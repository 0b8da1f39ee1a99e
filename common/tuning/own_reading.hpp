#pragma once

#include <mpi.h>

#include <exception>
#include <functional>
#include <string>

#include "common/files/windowed_file.hpp"
#include "common/mpi/stopwatch.hpp"

namespace mpilab {

/// --read own: every rank opens the file and reads a part of it, so nothing is scattered.
class OwnReading {
 public:
  static constexpr const char* phase = "read_and_count";

  /// All ranks end with one InputError if any cannot open the file, or finds another size.
  OwnReading(MPI_Comm comm, const std::string& path);

  const WindowedFile& file() const { return file_; }

  /// Calls `count` with this rank's share of the bytes `whole`, and times the `phase`. An
  /// InputError is kept for finish(), so that the ranks need no messages to stay in step.
  void run(Range whole, Stopwatch& stopwatch, const std::function<void(Range share)>& count);

  /// Every rank calls this before the answer is used. If any met an error, the one that is earliest
  /// in the file is reported, and all end together.
  void finish() const;

 private:
  MPI_Comm comm_;
  WindowedFile file_;
  std::exception_ptr error_;
};

}  // namespace mpilab
