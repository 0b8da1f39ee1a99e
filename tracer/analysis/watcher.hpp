// Follows a running job, and says when a deadlock is proven.
//
// A look costs a few bytes a rank. The logs are analysed only when ranks have stopped moving, and
// a deadlock is believed only if its ranks are seen unchanged afterwards, since the logs are not
// all read at one instant.
#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "tracer/analysis/deadlock.hpp"

namespace mpilab::tracer {

class Watcher {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Watcher(LogFolder folder);

  /// True once the logs, as they are now, show a deadlock.
  bool look(Clock::time_point now);

 private:
  struct Suspicion {
    Diagnosis diagnosis;
    Clock::time_point since;
    std::vector<Pulse> at_start;
    std::vector<Pulse> at_round;  ///< At the start of the current round of idling.
    int idle_rounds = 0;
  };

  void take_pulses(Clock::time_point now);
  [[nodiscard]] bool worth_analysing(Clock::time_point now) const;
  void analyse(Clock::time_point now);
  bool proven(Suspicion& suspicion, Clock::time_point now) const;

  LogFolder folder_;
  std::vector<Pulse> pulses_;
  std::vector<Clock::time_point> moved_;  ///< When each rank was last seen to be doing something.
  std::vector<Pulse> analysed_;
  Clock::time_point analysed_at_;
  std::optional<Suspicion> suspicion_;
};

}  // namespace mpilab::tracer
