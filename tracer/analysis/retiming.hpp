// The run as it would have gone with a core for each rank, and with all starting together.
//
// Each stretch of work and each transfer keeps its length, less what the rank spent in the queue
// for a core. A call's waiting is then worked out anew, from when the calls that it needs begin. A
// simulated run comes out as it was.
#pragma once

#include <vector>

#include "tracer/analysis/matching.hpp"

namespace mpilab::tracer {

enum class Delay : std::uint8_t { late_sender, late_receiver, collective };

/// One call or polling loop. It waits until its cause is entered, and the rest of it is transfer.
struct Retimed {
  Nanoseconds entered = 0;
  Nanoseconds left = 0;
  /// The step that it needed last, if that was entered after it. In a record that begins no step,
  /// the first record of the rank's latest step.
  RecordIndex cause = unmatched;
  std::int32_t cause_rank : 29 = 0;
  bool begins_step : 1 = false;
  Delay delay : 2 = Delay::collective;
};

struct Retiming {
  std::vector<std::vector<Retimed>> records;  ///< For each rank. Empty if one did not finalize.

  /// The first record of the step that `place` belongs to. MPI_Wtime is no step.
  [[nodiscard]] Place step_of(Place place) const {
    const Retimed& record = at(place);
    return {place.rank, record.begins_step ? place.index : record.cause};
  }
  [[nodiscard]] const Retimed& at(Place place) const { return records[place.rank][place.index]; }
  /// When a step's waiting ended.
  [[nodiscard]] Nanoseconds ready(const Retimed& step) const {
    return step.cause == unmatched ? step.entered : at({step.cause_rank, step.cause}).entered;
  }
};

Retiming retime(const Logs& logs, const Matching& matching);

}  // namespace mpilab::tracer
