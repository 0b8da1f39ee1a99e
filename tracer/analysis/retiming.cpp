#include "tracer/analysis/retiming.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "tracer/analysis/causality.hpp"
#include "tracer/analysis/events.hpp"

namespace mpilab::tracer {
namespace {

constexpr std::uint64_t most_eager_bytes = 4096;  // Open MPI's limit. That of MPICH is higher.
constexpr Nanoseconds longest_free_send = 20'000;
constexpr Nanoseconds most_work_in_a_spin = 1000;  // Between two polls.

Nanoseconds less(Nanoseconds from, Nanoseconds taken) { return from - std::min(from, taken); }

/// A call of another rank that a step cannot end without.
struct Precondition {
  Place call;
  Delay delay;
};

/// A rank's way through its log.
struct Walker {
  Event event;           ///< The step that it has entered and not left.
  RecordIndex done = 0;  ///< The records that have the time at which they were entered.
  Nanoseconds queued_inside = 0;
  std::uint32_t queue_reading = 0;
  Nanoseconds queue_owed = 0;  ///< The reading can run ahead of the clock.
  std::vector<Precondition> needs;
  std::size_t met = 0;
  bool is_asking = false;  ///< It waits for another walker.
};

/// Of the calls of a collective, the last by each clock.
struct Meeting {
  std::size_t seen = 0;
  Place last;
  Place last_by_clock;
};

class Retimer {
 public:
  Retimer(const Logs& logs, const Matching& matching)
      : logs_{logs}, matching_{matching}, walkers_(logs.size()) {
    for (int rank = 0; rank < std::ssize(logs); ++rank) {
      result_.records.emplace_back(logs[rank].records.size());
      Walker& walker = walkers_[rank];
      walker.event = event_at(logs[rank], 0, 0, 0);
      walker.queue_reading = logs[rank].records[0].queued().at_end;
      place_records(rank, 0);
      walker.event.begin = walker.event.end;  // The run starts as MPI_Init ends.
    }
  }

  /// A rank goes on until it needs a call that another has not reached, and then that one does.
  Retiming run() && {
    for (int rank = 0; rank < std::ssize(logs_); ++rank) {
      const auto last = static_cast<RecordIndex>(logs_[rank].records.size() - 1);
      for (std::vector<Place> goals{{rank, last}}; !goals.empty();) {
        const Place goal = goals.back();
        walkers_[goal.rank].is_asking = !is_reached(goal);
        if (is_reached(goal)) {
          goals.pop_back();
        } else if (const std::optional<Place> needed = first_unreached(goal.rank)) {
          goals.push_back(*needed);
        } else {
          leave(goal.rank);
          enter_next(goal.rank);
        }
      }
    }
    meet_in_finalize();
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool is_reached(Place call) const { return call.index < walkers_[call.rank].done; }
  [[nodiscard]] Nanoseconds real_begin(Place call) const { return record_at(logs_, call).begin; }
  [[nodiscard]] Nanoseconds entered(Place call) const {
    return result_.at(result_.step_of(call)).entered;
  }

  /// Only the clocks of different hosts could make two ranks need each other.
  [[nodiscard]] bool must_reach(Place call) const {
    return !is_reached(call) && !walkers_[call.rank].is_asking;
  }

  std::optional<Place> first_unreached(int rank) {
    Walker& walker = walkers_[rank];
    for (; walker.met < walker.needs.size(); ++walker.met) {
      Place& call = walker.needs[walker.met].call;
      if (call.rank != any) {
        if (must_reach(call)) return call;
        continue;
      }
      Meeting& meeting = meetings_[call.index];
      for (const auto& calls = matching_.collectives[call.index].calls; meeting.seen < calls.size();
           ++meeting.seen) {
        const Place member = calls[meeting.seen];
        if (must_reach(member)) return member;
        if (meeting.last.index == unmatched ||
            (is_reached(member) && entered(member) > entered(meeting.last))) {
          meeting.last = is_reached(member) ? member : meeting.last;
        }
      }
    }
    return {};
  }

  /// How much of a period, which ended with `reading`, the rank spent in the queue.
  Nanoseconds queued_in(int rank, Nanoseconds period, std::uint32_t reading) {
    Walker& walker = walkers_[rank];
    if (!logs_[rank].marked(mark::sees_cores)) return 0;
    walker.queue_owed += Nanoseconds{reading - std::exchange(walker.queue_reading, reading)} * 1000;
    const Nanoseconds queued = std::min(period, walker.queue_owed);
    walker.queue_owed -= queued;
    return queued;
  }

  void place_records(int rank, Nanoseconds time) {
    Walker& walker = walkers_[rank];
    std::vector<Retimed>& records = result_.records[rank];
    records[walker.event.first] = Retimed{.entered = time, .left = time, .begins_step = true};
    for (RecordIndex index = walker.event.first + 1; index < walker.event.next; ++index) {
      records[index].cause = walker.event.first;
    }
    walker.done = walker.event.next;
  }

  void enter_next(int rank) {
    const RankLog& log = logs_[rank];
    Walker& walker = walkers_[rank];
    const Event before = walker.event;
    while (log.records[walker.done].call == Call::Wtime) {
      result_.records[rank][walker.done++].cause = before.first;
    }
    const Event& event = walker.event = event_at(log, walker.done, before.end, 0);
    const Nanoseconds gap = event.begin - before.end;
    Nanoseconds work = gap - queued_in(rank, gap, log.records[event.first].queued().at_begin);
    const Nanoseconds length = event.end - event.begin;
    walker.queued_inside = queued_in(rank, length, log.records[event.last].queued().at_end);
    const Nanoseconds between = std::min(less(length, event.inside), length - walker.queued_inside);
    if (between > most_work_in_a_spin * event.calls) {
      work += between;
      walker.event.begin += between;
    }
    place_records(rank, result_.records[rank][before.first].left + work);
    list_needs(rank);
  }

  void list_needs(int rank) {
    Walker& walker = walkers_[rank];
    walker.needs.clear();
    walker.met = 0;
    const RankLog& log = logs_[rank];
    for (RecordIndex index = walker.event.first; index < walker.event.next; ++index) {
      if (!log.records[index].has(flag::done) || log.records[index].has(flag::request)) continue;
      const Place place{rank, log.operation_of(index)};
      const std::uint32_t partner = matching_.partner(place);
      if (partner == unmatched) continue;
      const Role role = record_at(logs_, place).role;
      if (role == Role::collective) {
        need_members(place, partner);
      } else if (role == Role::send) {
        need_receiver(matching_.messages[partner]);
      } else {
        walker.needs.push_back({matching_.messages[partner].send, Delay::late_sender});
      }
    }
  }

  /// A real receiver must be in some call for a held message to move, so its latest one counts.
  void need_receiver(const Message& message) {
    Walker& sender = walkers_[message.send.rank];
    Place call = message.receive;
    if (call.index == unmatched) return;
    const Record& send = record_at(logs_, message.send);
    const RankLog& log = logs_[call.rank];
    const bool is_held = !send.has(flag::buffered) && real_begin(call) <= sender.event.end &&
                         (send.has(flag::synchronous) || send.bytes > most_eager_bytes);
    // A short message blocks only while the receiver's queue is full.
    const bool is_slow = !send.has(flag::request) && sender.event.next == sender.event.first + 1 &&
                         sender.event.end - sender.event.begin > longest_free_send;
    if (!is_held && !is_slow) return;
    if (!log.marked(mark::simulated) && (!is_held || record_at(logs_, call).has(flag::request))) {
      const auto later =
          std::ranges::upper_bound(log.records, sender.event.end, {}, &Record::begin);
      const auto latest = static_cast<RecordIndex>(std::max(later - log.records.begin(), 1L) - 1);
      call.index = is_held ? first_call_after(call, latest, sender.event.begin)
                           : std::min(latest, call.index);
    }
    const bool came_late = real_begin(call) > sender.event.begin + longest_free_send &&
                           real_begin(call) <= sender.event.end;
    if (is_held || came_late) sender.needs.push_back({call, Delay::late_receiver});
  }

  /// The call that completed the request `posted`, or else the `latest`, if it came after `time`.
  [[nodiscard]] RecordIndex first_call_after(Place posted, RecordIndex latest,
                                             Nanoseconds time) const {
    constexpr RecordIndex most_searched = 64;
    const RankLog& log = logs_[posted.rank];
    RecordIndex found = std::max(latest, posted.index);
    for (RecordIndex at = found; at > posted.index && latest - at < most_searched; --at) {
      if (log.operation_of(at) == posted.index) found = at;
    }
    return log.records[found].begin > time ? found : posted.index;
  }

  /// Besides those whose data it takes, a rank may have to pass on the data of any other.
  void need_members(Place own, std::uint32_t number) {
    Walker& walker = walkers_[own.rank];
    const std::vector<Place>& calls = matching_.collectives[number].calls;
    const auto by_clock = [this](Place call) { return real_begin(call); };
    Place& last = meetings_[number].last_by_clock;
    if (last.index == unmatched) last = std::ranges::max(calls, {}, by_clock);
    const Record& record = record_at(logs_, own);
    const Dependence on = dependence_of(logs_[own.rank], own.rank, record);
    const bool saw_all = real_begin(last) <= walker.event.end;
    if (on == Dependence::all && saw_all) {
      walker.needs.push_back({{any, number}, Delay::collective});
      return;
    }
    std::optional<Place> latest;
    for (const Place call : saw_all ? std::span{&last, 1} : std::span<const Place>{calls}) {
      const bool came_during =
          walker.event.begin < real_begin(call) && real_begin(call) <= walker.event.end;
      if (came_during && (!latest || real_begin(call) > real_begin(*latest))) latest = call;
    }
    if (latest) walker.needs.push_back({*latest, Delay::collective});
    const auto root = std::ranges::lower_bound(calls, record.peer, {}, &Place::rank);
    if (on == Dependence::root && root != calls.end() && real_begin(*root) <= walker.event.end) {
      walker.needs.push_back({*root, Delay::collective});
    }
  }

  void leave(int rank) {
    const Walker& walker = walkers_[rank];
    Retimed& step = result_.records[rank][walker.event.first];
    Nanoseconds really_ready = walker.event.begin;
    Nanoseconds queued = walker.queued_inside;
    Nanoseconds sent = step.entered;
    for (auto [call, delay] : walker.needs) {
      const Place by_clock = call.rank == any ? meetings_[call.index].last_by_clock : call;
      if (call.rank == any) call = meetings_[call.index].last;
      really_ready = std::max(really_ready, real_begin(by_clock));
      // The data does not move while the other rank is off its core either.
      if (logs_[by_clock.rank].marked(mark::sees_cores)) {
        const RankLog& log = logs_[by_clock.rank];
        const Queued theirs = log.records[log.call_of(by_clock.index)].queued();
        queued = std::max(queued, Nanoseconds{theirs.at_end - theirs.at_begin} * 1000);
      }
      if (call.index == unmatched || !is_reached(call)) continue;
      if (delay == Delay::late_sender) sent = std::max(sent, entered(call));
      if (entered(call) > result_.ready(step)) {
        step.cause = result_.step_of(call).index;
        step.cause_rank = call.rank;
        step.delay = delay;
      }
    }
    // A late neighbour is late with both its send and its receive. That counts as the former.
    if (2 * (sent - step.entered) > result_.ready(step) - step.entered) {
      step.delay = Delay::late_sender;
    }
    step.left = result_.ready(step) + less(less(walker.event.end, really_ready), queued);
  }

  void meet_in_finalize() {
    const auto finalize = [this](int rank) { return Place{rank, walkers_[rank].event.first}; };
    Place last = finalize(0);
    for (int rank = 0; rank < std::ssize(logs_); ++rank) {
      if (entered(finalize(rank)) > entered(last)) last = finalize(rank);
    }
    for (int rank = 0; rank < std::ssize(logs_); ++rank) {
      Retimed& step = result_.records[rank][finalize(rank).index];
      step.left = entered(last);
      if (step.entered < step.left) step.cause = last.index;
      step.cause_rank = last.rank;
    }
  }

  const Logs& logs_;
  const Matching& matching_;
  std::vector<Walker> walkers_;
  std::vector<Meeting> meetings_{matching_.collectives.size()};
  Retiming result_;
};

}  // namespace

Retiming retime(const Logs& logs, const Matching& matching) {
  const auto ran_through = [](const RankLog& log) {
    return log.complete() && log.records.size() > 1 &&
           log.records[log.call_of(log.records.size() - 1)].call == Call::Finalize;
  };
  return std::ranges::all_of(logs, ran_through) ? Retimer{logs, matching}.run() : Retiming{};
}

}  // namespace mpilab::tracer
