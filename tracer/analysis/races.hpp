// Finds the wildcards that could have matched another rank's message.
//
// That is so if the message fits, had not been taken by an earlier receive, and was not sent
// because of anything that the receiver did after the match. A rank that polls
// several senders, or waits for any of them, has a race of the same kind without a wildcard.
#pragma once

#include <array>
#include <vector>

#include "tracer/analysis/matching.hpp"

namespace mpilab::tracer {

struct Race {
  Place wildcard;  ///< Or the poll, or the wait.
  bool is_wildcard = true;
  /// Which of its rank's choices it is. Without a wildcard, how many messages it had received.
  std::uint32_t choice = 0;
  std::uint32_t taken = 0;  ///< These two are messages.
  std::uint32_t rival = 0;
  /// The least is the likeliest to matter: the first on its line, with a rival that has come a
  /// longer way, before the rank sends again, and early in the run.
  std::array<std::uint32_t, 5> harmlessness{};
  /// For each rank, how many of its first choices do not depend on this one.
  std::vector<std::uint32_t> kept;
};

struct Races {
  /// For each rank, the senders that its first wildcards matched, or `any`.
  std::vector<std::vector<int>> choices;
  std::vector<Race> races;  ///< Those that are likeliest to matter come first.
};

Races find_races(const Logs& logs, const Matching& matching);

}  // namespace mpilab::tracer
