// Pairs sends with receives, and each rank's collectives with those of the others.
//
// MPI keeps messages in order between two ranks for one communicator and tag, so the k-th receive
// of such a channel took its k-th send. Likewise, the k-th collectives of a communicator's members
// belong together. One pass over the records is enough.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <vector>

#include "tracer/analysis/log_reader.hpp"

namespace mpilab::tracer {

inline constexpr std::uint32_t unmatched = std::numeric_limits<std::uint32_t>::max();

struct Place {
  int rank = 0;
  RecordIndex index = unmatched;
};

struct Message {
  Place send;
  Place receive;  ///< Its index is `unmatched` if no receive fits.
};

enum class Disagreement : std::uint8_t { none, size, root, call };

/// One collective operation: the calls that its members have made so far, by rank.
struct Collective {
  std::uint64_t communicator = world_id;
  std::vector<Place> calls;
  Disagreement disagreement = Disagreement::none;
};

struct Group {
  std::uint64_t size = 0;
  std::vector<int> members;  ///< Fewer than `size` while some are still making the communicator.
  std::vector<std::uint32_t> collectives;
  Place made;  ///< Where its first member joined it.
};

struct Matching {
  /// In the order in which they were sent, and then the signals within calls.
  std::vector<Message> messages;
  std::size_t signals = 0;
  std::vector<Collective> collectives;
  std::map<std::uint64_t, Group> groups;
  /// For each rank and record, its message or collective. A probe gets the one that it finds.
  std::vector<std::vector<std::uint32_t>> partners;
  /// An unfinished wildcard receive was given the oldest message, and may have taken another.
  bool guessed = false;

  [[nodiscard]] std::uint32_t partner(Place place) const {
    return partners[static_cast<std::size_t>(place.rank)][place.index];
  }
  [[nodiscard]] std::span<const Message> sent_by_program() const {
    return std::span{messages}.first(messages.size() - signals);
  }
  /// The members that have not made their call.
  [[nodiscard]] std::vector<int> absent_from(const Collective& collective) const;
};

inline const RankLog& log_of(const Logs& logs, int rank) {
  return logs[static_cast<std::size_t>(rank)];
}
inline const Record& record_at(const Logs& logs, Place place) {
  return log_of(logs, place.rank).records[place.index];
}

/// Whether two ranks made the same call, and with the same root.
Disagreement compare_calls(const Record& a, const Record& b);

Matching match(const Logs& logs);

}  // namespace mpilab::tracer
