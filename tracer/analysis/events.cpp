#include "tracer/analysis/events.hpp"

#include <algorithm>

namespace mpilab::tracer {
namespace {

/// Whether `call` is part of the polling loop `loop`: it alternates with it, or ends it.
bool belongs_to(const Event& loop, const Record& first, const Record& call) {
  return call.begin < loop.end || (call.call == first.call && call.site == first.site);
}

}  // namespace

Event event_at(const RankLog& log, RecordIndex first, Nanoseconds earliest,
               Nanoseconds last_moment) {
  const Record& opening = log.records[first];
  const Nanoseconds begin = std::max(opening.begin, earliest);
  Event event{first, first, first, first, begin, begin, 0, 0};
  for (bool goes_on = true; goes_on;) {
    const RecordIndex index = event.next;
    const Record& call = log.records[index];
    const bool is_poll = call.has(flag::poll);
    event.next += static_cast<RecordIndex>(log.call_at(index).size());
    event.calls += is_poll ? call.link : 1;
    event.spins = event.spins || call.has(flag::spinning);
    // The program computes between repeated readings of the clock: they take no time.
    if (opening.call == Call::Wtime) break;
    const Nanoseconds end = call.has(flag::returned) ? call.end : last_moment;
    if (end >= event.end) event.last = index;
    event.end = std::max(event.end, end);
    event.inside += is_poll ? call.bytes : std::max(end, call.begin) - call.begin;
    if (call.call == opening.call && call.has(flag::done)) event.record = index;
    goes_on = is_poll && event.next < log.records.size() &&
              belongs_to(event, opening, log.records[event.next]);
  }
  return event;
}

History history_of(const RankLog& log, Nanoseconds last_moment) {
  History history;
  auto& [events, timeline] = history;
  timeline.started.resize(log.records.size());
  timeline.completed.resize(log.records.size(), unmatched);
  events.reserve(log.records.size());
  for (const auto [index, record] : enumerate_u32(log.records)) {
    if (events.empty() || index == events.back().next) {
      events.push_back(event_at(log, index, events.empty() ? 0 : events.back().end, last_moment));
      timeline.in_call = !record.has(flag::returned);
    }
    const auto event = static_cast<std::uint32_t>(events.size() - 1);
    timeline.started[index] = event;
    if (record.has(flag::done) && !record.has(flag::request)) {
      timeline.completed[log.operation_of(index)] = event;
    }
  }
  return history;
}

}  // namespace mpilab::tracer
