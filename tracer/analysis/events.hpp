// A rank's records as the user thinks of them: one event for each call or polling loop.
#pragma once

#include <vector>

#include "tracer/analysis/matching.hpp"

namespace mpilab::tracer {

/// There may be millions, so it repeats nothing that its records say.
struct Event {
  RecordIndex first = 0;   ///< The record that has its call and its site.
  RecordIndex record = 0;  ///< The one that describes it best.
  RecordIndex last = 0;    ///< The one whose call ended last.
  RecordIndex next = 0;    ///< The first of the next event.
  Nanoseconds begin = 0;
  Nanoseconds end = 0;
  Nanoseconds inside = 0;  ///< In MPI, and not between the polls of a loop.
  std::uint64_t calls : 63 = 1;
  bool spins : 1 = false;
};

struct Timeline {
  std::vector<std::uint32_t> started;    ///< For each record, its event.
  std::vector<std::uint32_t> completed;  ///< And the event that completed it, or `unmatched`.
  bool in_call = false;                  ///< The last event never returned.
};

struct History {
  std::vector<Event> events;  ///< In order, and none overlaps the next.
  Timeline timeline;
};

/// The event that starts at the record `first`, and not before `earliest`. A call that never
/// returned is given `last_moment` as its end.
Event event_at(const RankLog& log, RecordIndex first, Nanoseconds earliest,
               Nanoseconds last_moment);
History history_of(const RankLog& log, Nanoseconds last_moment);

}  // namespace mpilab::tracer
