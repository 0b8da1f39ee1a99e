#include "tracer/analysis/watcher.hpp"

#include <algorithm>
#include <utility>

namespace mpilab::tracer {
namespace {

using namespace std::chrono_literals;

constexpr auto idle_patience = 100ms;
constexpr auto polling_patience = 500ms;
constexpr auto doubt_patience = 1s;       // Also lets ranks that still run join the report.
constexpr auto silent_patience = 1500ms;  // For an MPI whose idling cannot be overheard.
constexpr auto long_wait = 250ms;
constexpr auto analysis_cost_per_version = 50ns;
constexpr int idle_rounds_needed = 3;
constexpr std::uint64_t polls_per_round = 16;

bool same_state(const Pulse& a, const Pulse& b) {
  return a.version == b.version && a.futile_since == b.futile_since && a.marks == b.marks;
}

bool is_finished(const Pulse& pulse) {
  return (pulse.marks & (mark::finalized | mark::exited)) != 0;
}

bool unchanged(const std::vector<int>& ranks, const std::vector<Pulse>& before,
               const std::vector<Pulse>& after) {
  return std::ranges::all_of(ranks,
                             [&](int rank) { return same_state(before[rank], after[rank]); });
}

}  // namespace

Watcher::Watcher(LogFolder folder)
    : folder_{std::move(folder)},
      pulses_(static_cast<std::size_t>(folder_.ranks)),
      moved_(pulses_.size()),
      analysed_(pulses_.size()) {}

bool Watcher::look(Clock::time_point now) {
  take_pulses(now);
  if (suspicion_ && !unchanged(suspicion_->diagnosis.deadlocked, suspicion_->at_start, pulses_)) {
    suspicion_.reset();
  }
  if (suspicion_ && proven(*suspicion_, now)) return true;
  if (worth_analysing(now)) analyse(now);
  return false;
}

void Watcher::take_pulses(Clock::time_point now) {
  for (int rank = 0; rank < folder_.ranks; ++rank) {
    const Pulse pulse = folder_.pulse(rank).value_or(Pulse{});
    const bool at_rest = pulse.inside != 0 || pulse.futile_since != 0 || is_finished(pulse);
    if (!at_rest || !same_state(pulse, pulses_[rank])) moved_[rank] = now;
    pulses_[rank] = pulse;
  }
}

/// The longer the logs, the longer a pause must be, so that watching never takes much of a core.
bool Watcher::worth_analysing(Clock::time_point now) const {
  if (std::ranges::equal(pulses_, analysed_, same_state)) return false;
  Clock::duration cost{};
  Clock::duration longest_wait{};
  for (std::size_t rank = 0; rank < pulses_.size(); ++rank) {
    if ((pulses_[rank].marks & (mark::truncated | mark::other_threads)) != 0) return false;
    cost += analysis_cost_per_version * std::min<std::uint64_t>(pulses_[rank].version, 1U << 30U);
    if (!is_finished(pulses_[rank])) longest_wait = std::max(longest_wait, now - moved_[rank]);
  }
  const bool all_at_rest = now - std::ranges::max(moved_) > cost;
  return (all_at_rest && longest_wait > 0s) ||
         (longest_wait > long_wait && now - analysed_at_ > long_wait + 20 * cost);
}

void Watcher::analyse(Clock::time_point now) {
  const Logs logs = folder_.read();
  std::ranges::transform(logs, analysed_.begin(),
                         [](const RankLog& log) { return log.header.pulse; });
  analysed_at_ = now;
  Diagnosis diagnosis = diagnose(logs, match(logs));
  if (diagnosis.deadlocked.empty()) {
    suspicion_.reset();
  } else if (suspicion_ && suspicion_->diagnosis.deadlocked == diagnosis.deadlocked &&
             unchanged(diagnosis.deadlocked, suspicion_->at_start, analysed_)) {
    suspicion_->diagnosis = std::move(diagnosis);
  } else {
    suspicion_ = Suspicion{std::move(diagnosis), now, analysed_, analysed_};
  }
}

bool Watcher::proven(Suspicion& suspicion, Clock::time_point now) const {
  const Diagnosis& diagnosis = suspicion.diagnosis;
  Clock::duration patience{};
  const auto wait_for = [&](Clock::duration time) { patience = std::max(patience, time); };
  if (diagnosis.others_run || diagnosis.proof == Proof::patience) wait_for(doubt_patience);

  bool still_polling = true;
  bool all_idled = true;
  for (const int rank : diagnosis.deadlocked) {
    const Pulse& pulse = pulses_[rank];
    if (pulse.futile_since != 0) {
      wait_for(polling_patience);
      still_polling &= pulse.futile_rounds > suspicion.at_start[rank].futile_rounds;
    } else {
      all_idled &= pulse.idle_polls - suspicion.at_round[rank].idle_polls >= polls_per_round;
    }
  }
  // Counting polls, not seconds, is what keeps a rank that gets no processor from looking stuck.
  if (all_idled) {
    ++suspicion.idle_rounds;
    suspicion.at_round = pulses_;
  }
  if (diagnosis.proof != Proof::state) {
    const bool silent =
        std::ranges::all_of(pulses_, [](const Pulse& pulse) { return pulse.idle_polls == 0; });
    if (!silent && suspicion.idle_rounds < idle_rounds_needed) return false;
    wait_for(silent ? silent_patience : idle_patience);
  }
  return still_polling && now - suspicion.since >= patience;
}

}  // namespace mpilab::tracer
