#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "common/mpi/scatter.hpp"
#include "common/mpi/stopwatch.hpp"
#include "common/tuning/buffer.hpp"

namespace mpilab {

/// Scatters the master's bytes to ranks that only count in them, and so need not keep them.
class ScatterInRounds {
 public:
  using Cut = std::function<std::vector<Range>(std::size_t parts)>;
  using Count = std::function<void(std::span<const std::uint8_t> part)>;
  static constexpr std::size_t cached_bytes = std::size_t{4} << 20;

  /// Tells the ranks what to expect, and makes room. Only the master calls `cut`, which cuts its
  /// bytes into a number of parts. There is one round unless a rank's share is twice `part_bytes`.
  ScatterInRounds(MPI_Comm comm, const Cut& cut, std::size_t part_bytes = cached_bytes);

  /// Calls `count` with each of this rank's parts of `whole`. Times "scatter" and "count".
  void run(const void* whole, Stopwatch& stopwatch, const Count& count) const;

 private:
  MPI_Comm comm_;
  std::vector<Layout> rounds_;
  Buffer<std::uint8_t> chunk_;
};

}  // namespace mpilab
