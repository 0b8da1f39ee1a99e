#include "tracer/analysis/races.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "tracer/analysis/causality.hpp"

namespace mpilab::tracer {
namespace {

constexpr std::size_t most_choices = 100'000;  // For each rank.
constexpr std::uint32_t first_of_a_line = 64;
constexpr std::uint32_t last_of_a_line = 16;
constexpr std::size_t most_looked_ahead = 1000;
constexpr std::size_t most_races = 256;

/// As the recorder counts them when it steers. It cannot steer a persistent request.
bool is_choice(const Record& record) {
  const bool matches =
      record.role == Role::receive ||
      (record.role == Role::probe && (record.has(flag::done) || !record.has(flag::poll)));
  return matches && record.is_wildcard() && record.call != Call::Start &&
         record.call != Call::Startall;
}

/// A message that a poll or MPI_Waitany found first.
struct Pick {
  RecordIndex by = 0;
  RecordIndex operation = 0;  ///< The receive or the probe.
  std::uint32_t received_before = 0;
};

/// The first few of each line.
std::vector<Pick> picks_in(const RankLog& log) {
  constexpr std::uint32_t picks_of_a_line = 4;
  constexpr std::array picking{Call::Waitany, Call::Waitsome, Call::Testany, Call::Testsome,
                               Call::Test,    Call::Iprobe,   Call::Improbe};
  std::vector<Pick> picks;
  std::map<std::uint64_t, std::uint32_t> on_line;
  std::uint32_t received = 0;
  for (const auto [index, record] : enumerate_u32(log.records)) {
    const RecordIndex started = log.operation_of(index);
    const Record& operation = log.records[started];
    if (!record.has(flag::done) || record.has(flag::request | flag::internal) ||
        operation.found_peer < 0)
      continue;
    if (!operation.is_wildcard() && std::ranges::contains(picking, record.call) &&
        on_line[record.site]++ < picks_of_a_line) {
      picks.push_back({index, started, received});
    }
    received += operation.role == Role::receive ? 1 : 0;
  }
  return picks;
}

bool fits(const Record& wildcard, const Record& send) {
  return send.communicator == wildcard.communicator &&
         (wildcard.tag == any || wildcard.tag == send.tag);
}

class Finder {
 public:
  Finder(const Logs& logs, const Matching& matching, std::vector<std::vector<RecordIndex>> choices,
         std::vector<std::vector<Pick>> picks)
      : logs_{logs}, matching_{matching}, choices_{std::move(choices)}, picks_{std::move(picks)} {}

  std::vector<Race> find() {
    const Causality causality{logs_, matching_};
    depths_ = causality.depths();
    std::size_t passes = causality.affordable_passes();
    for (int rank = 0; rank < std::ssize(logs_) && passes > 0; ++rank) {
      if ((choices_[rank].empty() && picks_[rank].empty()) || !collect_incoming(rank)) continue;
      --passes;
      progress_ = causality.progress_of(rank);
      examine_picks(rank);
      examine(rank);
    }
    return std::move(races_);
  }

 private:
  /// False if fewer than two ranks send to it.
  bool collect_incoming(int rank) {
    incoming_.clear();
    last_send_ = 0;
    for (const auto [number, message] : std::views::enumerate(matching_.sent_by_program())) {
      if (message.receive.rank == rank) incoming_[message.send.rank].messages.push_back(number);
      if (message.send.rank == rank) last_send_ = message.send.index;
    }
    return incoming_.size() > 1;
  }

  /// The sender's first message that fits, and that no earlier receive took.
  std::uint32_t candidate(Place wildcard, int sender) {
    auto& [messages, first] = incoming_[sender];
    const auto is_taken = [&](std::uint32_t message) {
      return matching_.messages[message].receive.index < wildcard.index;
    };
    while (first < messages.size() && is_taken(messages[first])) ++first;
    for (std::size_t at = first; at < std::min(messages.size(), first + most_looked_ahead); ++at) {
      const Record& send = record_at(logs_, matching_.messages[messages[at]].send);
      if (!is_taken(messages[at]) && fits(record_at(logs_, wildcard), send)) return messages[at];
    }
    return unmatched;
  }

  /// From when on the match is settled. A later receive settles it too, by taking a message that
  /// it would have had first.
  [[nodiscard]] std::uint32_t settled(Place wildcard, std::uint32_t taken) const {
    const RankLog& log = logs_[wildcard.rank];
    const Record& own = log.records[wildcard.index];
    if (!own.has(flag::request)) return Causality::left(log.call_of(wildcard.index));
    const std::uint32_t at_once = Causality::entered(log.call_of(wildcard.index));
    if (record_at(logs_, matching_.messages[taken].send).has(flag::synchronous)) return at_once;
    const std::size_t end = std::min(log.records.size(), wildcard.index + 100 * most_looked_ahead);
    for (RecordIndex index = wildcard.index + 1; index < end; ++index) {
      const Record& later = log.records[index];
      const RecordIndex started = log.operation_of(index);
      const std::uint32_t message = matching_.partner({wildcard.rank, started});
      if (later.has(flag::done) && !later.has(flag::request) && started >= wildcard.index &&
          log.records[started].role == Role::receive && message != unmatched &&
          fits(own, record_at(logs_, matching_.messages[message].send))) {
        return Causality::left(log.call_of(index));
      }
    }
    return at_once;
  }

  [[nodiscard]] std::vector<std::uint32_t> kept_with(const Race& race, std::uint32_t since) const {
    std::vector<std::uint32_t> kept;
    for (int rank = 0; rank < std::ssize(logs_); ++rank) {
      const auto depends = [&](RecordIndex index) {
        const std::uint32_t message = matching_.partner({rank, index});
        if (progress_[rank][index] >= since || message == unmatched) return true;
        const Place send = matching_.messages[message].send;
        return progress_[send.rank][send.index] >= since;
      };
      const auto count = std::ranges::find_if(choices_[rank], depends) - choices_[rank].begin();
      kept.push_back(rank == race.wildcard.rank && race.is_wildcard
                         ? race.choice
                         : static_cast<std::uint32_t>(count));
    }
    return kept;
  }

  void add(Race race, std::uint32_t nth_on_line, std::uint32_t since) {
    if (race.rival == unmatched) return;
    const Place first = matching_.messages[race.taken].send;
    const Place second = matching_.messages[race.rival].send;
    if (first.rank == second.rank || progress_[second.rank][second.index] >= since) return;
    const std::uint32_t depth = depths_[first.rank][first.index];
    race.harmlessness = {nth_on_line, depths_[second.rank][second.index] <= depth,
                         last_send_ < race.wildcard.index, race.choice > 0, depth};
    const auto place = std::ranges::upper_bound(races_, race.harmlessness, {}, &Race::harmlessness);
    if (place - races_.begin() == most_races) return;
    race.kept = kept_with(race, since);
    races_.insert(place, std::move(race));
    if (races_.size() > most_races) races_.pop_back();
  }

  void examine(int rank) {
    std::map<std::uint64_t, std::uint32_t> on_line;
    std::map<std::uint64_t, std::uint32_t> seen_on_line;
    for (const RecordIndex index : choices_[rank]) ++on_line[logs_[rank].records[index].site];
    for (std::uint32_t choice = 0; choice < choices_[rank].size(); ++choice) {
      const Place wildcard{rank, choices_[rank][choice]};
      const Record& record = record_at(logs_, wildcard);
      const std::uint32_t nth = seen_on_line[record.site]++;
      const std::uint32_t taken = matching_.partner(wildcard);
      if (taken >= matching_.sent_by_program().size() ||
          (nth >= first_of_a_line && nth + last_of_a_line < on_line[record.site])) {
        continue;
      }
      const std::uint32_t since = settled(wildcard, taken);
      for (const auto& [sender, unused] : incoming_) {
        add({wildcard, true, choice, taken, candidate(wildcard, sender), {}, {}}, nth, since);
      }
    }
  }

  /// The sender's first message that was still to be received, if the pick could have found that.
  [[nodiscard]] std::uint32_t passed_over(int rank, const Pick& pick,
                                          const std::vector<std::uint32_t>& messages,
                                          const std::vector<RecordIndex>& over_at) const {
    for (const std::uint32_t message : messages) {
      const RecordIndex receive = matching_.messages[message].receive.index;
      if (receive != unmatched && over_at[receive] < pick.by) continue;
      const bool is_posted = receive < pick.by;
      const bool needs_request = logs_[rank].records[pick.by].role == Role::await;
      return is_posted == needs_request ? message : unmatched;
    }
    return unmatched;
  }

  void examine_picks(int rank) {
    if (picks_[rank].empty()) return;
    const RankLog& log = logs_[rank];
    std::vector<RecordIndex> over_at(log.records.size(), unmatched);
    for (const auto [index, record] : enumerate_u32(log.records)) {
      if (record.has(flag::done) && !record.has(flag::request)) {
        over_at[log.operation_of(index)] = index;
      }
    }
    std::map<std::uint64_t, std::uint32_t> seen_on_line;
    for (const Pick& pick : picks_[rank]) {
      const std::uint32_t nth = seen_on_line[log.records[pick.by].site]++;
      const std::uint32_t taken = matching_.partner({rank, pick.operation});
      if (taken >= matching_.sent_by_program().size()) continue;
      for (const auto& [sender, queue] : incoming_) {
        const std::uint32_t rival = passed_over(rank, pick, queue.messages, over_at);
        add({{rank, pick.by}, false, pick.received_before, taken, rival, {}, {}}, nth,
            Causality::left(log.call_of(pick.by)));
      }
    }
  }

  struct Queue {
    std::vector<std::uint32_t> messages;
    std::size_t first = 0;  ///< Those before it have been taken.
  };

  const Logs& logs_;
  const Matching& matching_;
  std::vector<std::vector<RecordIndex>> choices_;
  std::vector<std::vector<Pick>> picks_;
  Causality::Values depths_;
  Causality::Values progress_;     ///< Of the rank that is being examined.
  std::map<int, Queue> incoming_;  ///< To that rank, by sender.
  RecordIndex last_send_ = 0;
  std::vector<Race> races_;
};

}  // namespace

Races find_races(const Logs& logs, const Matching& matching) {
  Races found{.choices = std::vector<std::vector<int>>(logs.size()), .races = {}};
  std::vector<std::vector<RecordIndex>> places(logs.size());
  std::vector<std::vector<Pick>> picks;
  bool has_choices = false;
  for (int rank = 0; rank < std::ssize(logs); ++rank) {
    const std::vector<Record>& records = logs[rank].records;
    has_choices |= !picks.emplace_back(picks_in(logs[rank])).empty();
    for (RecordIndex index = 0; index < records.size() && places[rank].size() < most_choices;
         ++index) {
      if (!is_choice(records[index])) continue;
      const std::uint32_t message = matching.partner({rank, index});
      found.choices[rank].push_back(message == unmatched ? any
                                                         : matching.messages[message].send.rank);
      places[rank].push_back(index);
      has_choices = true;
    }
  }
  if (has_choices && logs.size() > 1 && std::ranges::all_of(logs, &RankLog::complete)) {
    found.races = Finder{logs, matching, std::move(places), std::move(picks)}.find();
  }
  return found;
}

}  // namespace mpilab::tracer
