#pragma once

#include <mpi.h>

#include <cstddef>
#include <string>
#include <vector>

#include "common/files/timings_file.hpp"

namespace mpilab {

/// Times consecutive phases. It uses MPI_Wtime, which a simulator also drives.
class Stopwatch {
 public:
  /// Starts the first phase. On a rank that does not `keep_time`, it never reads the clock.
  explicit Stopwatch(bool keep_time)
      : keeps_time_(keep_time), start_(keep_time ? MPI_Wtime() : 0) {}

  /// Ends a phase and starts the next. Phases of one name are added up.
  void lap(const std::string& phase);

  /// Every rank calls this after its last lap, and waits here for the others. If `all_kept_time`,
  /// with the same laps, each phase then ends when its last rank ended it. The total stays as it
  /// is.
  void stop(MPI_Comm comm, bool all_kept_time);

  const std::vector<Phase>& phases() const { return phases_; }
  double seconds() const { return total_seconds(phases_); }

 private:
  struct Lap {
    std::size_t phase;  // its place in phases_
    double end;
  };

  bool keeps_time_;
  double start_;
  std::vector<Lap> laps_;
  std::vector<Phase> phases_;
};

}  // namespace mpilab
