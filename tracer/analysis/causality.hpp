// Which calls had to come before which, whatever the timing: a message is sent before it is
// received, and a rank leaves a collective only after those whose data it needs have entered.
#pragma once

#include <vector>

#include "tracer/analysis/matching.hpp"

namespace mpilab::tracer {

/// Whose data a rank needs before it can leave a collective.
enum class Dependence : std::uint8_t { none, root, all };
Dependence dependence_of(const RankLog& log, int rank, const Record& collective);

class Causality {
 public:
  /// For each rank and record, a value as it stood when the record's call began.
  using Values = std::vector<std::vector<std::uint32_t>>;

  Causality(const Logs& logs, const Matching& matching);

  /// How far the others know `rank` to have got: entered(call) or left(call), or 0.
  [[nodiscard]] Values progress_of(int rank) const;
  /// The most messages on a chain that leads there.
  [[nodiscard]] Values depths() const;
  /// Each of those two goes through all the logs. So many times is not too slow.
  [[nodiscard]] std::size_t affordable_passes() const;

  static std::uint32_t entered(RecordIndex call) { return 2 * call + 1; }
  static std::uint32_t left(RecordIndex call) { return 2 * call + 2; }

 private:
  [[nodiscard]] Values spread(int source, std::uint32_t per_message) const;

  const Logs& logs_;
  const Matching& matching_;
  std::vector<int> turns_;  ///< By the clock, the ranks that enter or leave their next call.
};

}  // namespace mpilab::tracer
