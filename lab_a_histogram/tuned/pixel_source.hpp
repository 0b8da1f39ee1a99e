#pragma once

#include <mpi.h>

#include <memory>

#include "common/tuning/scatter_in_rounds.hpp"
#include "options.hpp"

namespace mpilab {

/// Brings each rank its pixels, in the way that --read names. Every rank makes each call.
class PixelSource {
 public:
  virtual ~PixelSource() = default;

  /// Calls `count` with this rank's pixels, some at a time, and times that.
  virtual void deliver(Stopwatch& stopwatch, const ScatterInRounds::Count& count) = 0;

  /// Ends all ranks with an InputError if any met one in its pixels.
  virtual void finish() const {}
};

/// Ends all ranks with an InputError if the image cannot be used, or an output cannot be written.
std::unique_ptr<PixelSource> open_pixels(MPI_Comm comm, const HistogramOptions& options);

}  // namespace mpilab
