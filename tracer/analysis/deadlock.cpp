#include "tracer/analysis/deadlock.hpp"

#include <algorithm>
#include <optional>

#include "tracer/analysis/observation.hpp"

namespace mpilab::tracer {
namespace {

/// Any one of these ranks, if live, may bring about what is needed.
using Helpers = std::vector<int>;

/// How one operation stands.
struct Standing {
  enum Kind : std::uint8_t {
    complete,    ///< Or needs no other rank.
    under_way,   ///< The other side has made its call.
    may_finish,  ///< The other side has not, but MPI is allowed to go ahead without it.
    blocked,
  };
  Kind kind = complete;
  Helpers helpers{};
  std::vector<int> missing{};  ///< The ranks that have yet to act.
  bool needs_all = false;      ///< Each of `missing`, not any of `helpers`.
  bool doubtful = false;
};

/// What keeps a rank waiting. It is live once each entry of both lists has a live rank.
struct Obstacles {
  std::vector<Helpers> certain;
  std::vector<Helpers> possible;
  bool doubtful = false;
};

class Snapshot {
 public:
  Snapshot(const Logs& logs, const Matching& matching) : logs_{logs}, matching_{matching} {
    for (int rank = 0; rank < std::ssize(logs); ++rank) {
      for (const Record& record : logs[rank].records) {
        if (record.role == Role::lock && !record.has(flag::done))
          locks_.emplace_back(rank, &record);
      }
    }
  }

  /// Of an operation that the rank waits for in `call`.
  [[nodiscard]] Standing standing(Place place, Call call) const {
    const Record& record = record_at(logs_, place);
    if (record.role == Role::receive && record.has(flag::internal)) return of_signal(place, record);
    if (record.role == Role::send && call == Call::Buffer_detach) return of_send(place, record);
    // A poll that finds the same message again and again is waiting for a different one.
    const bool done = record.has(flag::done | flag::cancelling) && !record.has(flag::poll);
    if (done) return {};
    switch (record.role) {
      case Role::send:
        return record.has(flag::buffered) ? Standing{} : of_send(place, record);
      case Role::lock:
        return of_lock(place.rank, record);
      case Role::receive:
      case Role::probe:
        return of_receive(place, record);
      case Role::collective:
        return of_collective(place, record);
      default:
        return {};
    }
  }

 private:
  [[nodiscard]] const Group* whole_group(const Record& record) const {
    const auto found = matching_.groups.find(record.communicator);
    const bool whole =
        found != matching_.groups.end() && found->second.members.size() == found->second.size;
    return whole ? &found->second : nullptr;
  }

  /// A rank that finalized without waiting for its half need not ever do its part.
  [[nodiscard]] Standing of_matched(Place other_half) const {
    const Record& record = record_at(logs_, other_half);
    const Helpers peer{other_half.rank};
    if (record.has(flag::done | flag::buffered) ||
        !log_of(logs_, other_half.rank).marked(mark::finalized)) {
      return {Standing::under_way, peer};
    }
    return {.kind = Standing::may_finish, .helpers = peer, .missing = peer, .doubtful = true};
  }

  [[nodiscard]] Standing of_send(Place place, const Record& send) const {
    if (matching_.partner(place) == unmatched) return {};
    const Place receive = matching_.messages[matching_.partner(place)].receive;
    if (receive.index != unmatched) return of_matched(receive);
    return {send.has(flag::synchronous) ? Standing::blocked : Standing::may_finish,
            {send.peer},
            {send.peer}};
  }

  /// Where an MPI waits for it, if at all, is that MPI's own affair.
  [[nodiscard]] Standing of_signal(Place place, const Record& signal) const {
    if (matching_.partner(place) != unmatched || signal.peer < 0) return {};
    return {Standing::may_finish, {signal.peer}, {signal.peer}};
  }

  /// The log does not say which of two ranks has got the lock.
  [[nodiscard]] Standing of_lock(int rank, const Record& lock) const {
    constexpr auto exclusive = static_cast<std::int32_t>(Epoch::exclusive_lock);
    Helpers rivals;
    for (const auto& [holder, theirs] : locks_) {
      if (holder != rank && theirs->communicator == lock.communicator &&
          (theirs->peer == lock.peer || theirs->peer == any || lock.peer == any) &&
          (theirs->found_tag == exclusive || lock.found_tag == exclusive)) {
        rivals.push_back(holder);
      }
    }
    if (rivals.empty()) return {};
    Helpers helpers = rivals;
    if (lock.peer >= 0) helpers.push_back(lock.peer);  // It may have to answer.
    return {.kind = Standing::may_finish, .helpers = helpers, .missing = rivals, .doubtful = true};
  }

  [[nodiscard]] Standing of_receive(Place place, const Record& receive) const {
    if (const std::uint32_t message = matching_.partner(place); message != unmatched) {
      return of_matched(matching_.messages[message].send);
    }
    if (receive.peer >= 0) return {Standing::blocked, {receive.peer}, {receive.peer}};
    const Group* group = whole_group(receive);
    if (receive.peer != any || group == nullptr) return {};
    Helpers others = group->members;
    std::erase(others, place.rank);
    return {Standing::blocked, others, others};
  }

  [[nodiscard]] Standing of_collective(Place place, const Record& call) const {
    const Group* group = whole_group(call);
    if (group == nullptr || matching_.partner(place) == unmatched) return {};
    const Collective& collective = matching_.collectives[matching_.partner(place)];
    std::vector<int> absent = matching_.absent_from(collective);
    if (collective.disagreement != Disagreement::none ||
        (absent.empty() && is_mismatched(collective))) {
      for (const Place other : collective.calls) {
        if (compare_calls(record_at(logs_, other), call) > Disagreement::size)
          absent.push_back(other.rank);
      }
      std::ranges::sort(absent);
      return {.kind = Standing::may_finish,
              .helpers = group->members,
              .missing = absent,
              .doubtful = collective.disagreement <= Disagreement::size};
    }
    if (absent.empty()) return {Standing::under_way, group->members};
    // Only a barrier must wait for everyone. Others wait for whom their algorithm chooses.
    const bool barrier = call.call == Call::Barrier || call.call == Call::Ibarrier ||
                         (call.has(flag::forced) && !call.has(flag::request));
    return {barrier ? Standing::blocked : Standing::may_finish, group->members, absent, barrier};
  }

  [[nodiscard]] bool is_mismatched(const Collective& collective) const {
    const auto [known, is_new] = mismatched_.try_emplace(&collective);
    const auto is_grave = [](const Observation& each) {
      return each.kind == "operators" || each.fields.at("loose") == "0";
    };
    if (is_new) known->second = std::ranges::any_of(mismatches_in(logs_, collective), is_grave);
    return known->second;
  }

  const Logs& logs_;
  const Matching& matching_;
  std::vector<std::pair<int, const Record*>> locks_;  ///< That are held or asked for.
  mutable std::map<const Collective*, bool> mismatched_;
};

void append(Helpers& all, const Helpers& more) {
  all.append_range(more);
  std::ranges::sort(all);
  all.erase(std::unique(all.begin(), all.end()), all.end());
}

/// For a call that returns when all of its operations are complete.
Obstacles obstacles_to_all(const std::vector<Standing>& operations) {
  Obstacles obstacles;
  Helpers involved;
  bool may_finish = false;
  for (const Standing& operation : operations) {
    append(involved, operation.helpers);
    may_finish |= operation.kind == Standing::may_finish;
    obstacles.doubtful |= operation.doubtful || operation.kind == Standing::under_way;
    if (operation.needs_all) {
      for (const int rank : operation.missing) obstacles.certain.push_back({rank});
    } else if (operation.kind == Standing::blocked) {
      obstacles.certain.push_back(operation.helpers);
    }
  }
  // Idleness does not say which operation holds the call up, so any live peer clears them all.
  if (may_finish) obstacles.possible.push_back(involved);
  obstacles.doubtful &= may_finish && obstacles.certain.empty();
  return obstacles;
}

/// For a call or a loop that goes on when any one of several things happens.
Obstacles obstacles_to_any(const std::vector<Obstacles>& alternatives) {
  Obstacles obstacles;
  Helpers involved;
  bool certain = true;
  for (const Obstacles& alternative : alternatives) {
    if (alternative.certain.empty() && alternative.possible.empty()) return {};
    certain &= !alternative.certain.empty();
    obstacles.doubtful |= alternative.doubtful;
    for (const Helpers& helpers : alternative.certain) append(involved, helpers);
    for (const Helpers& helpers : alternative.possible) append(involved, helpers);
  }
  if (!alternatives.empty()) (certain ? obstacles.certain : obstacles.possible).push_back(involved);
  return obstacles;
}

bool returns_on_any(Call call) {
  return call == Call::Waitany || call == Call::Waitsome || call == Call::Testany ||
         call == Call::Testsome;
}

/// Adds what the call at `first` needs to `wait`. Empty if it has nothing to wait for.
std::optional<Obstacles> examine_call(const Snapshot& snapshot, const RankLog& log,
                                      RecordIndex first, Wait& wait) {
  std::vector<Standing> operations;
  for (const auto [index, record] : std::views::zip(std::views::iota(first), log.call_at(first))) {
    const RecordIndex operation = log.operation_of(index);
    if (record.role == Role::none || record.has(flag::request)) continue;
    const Standing& standing =
        operations.emplace_back(snapshot.standing({wait.rank, operation}, log.records[first].call));
    if (standing.kind >= Standing::may_finish) wait.needs.push_back({operation, standing.missing});
  }
  if (operations.empty()) return std::nullopt;
  if (!returns_on_any(log.records[first].call)) return obstacles_to_all(operations);
  std::vector<Obstacles> alternatives;
  alternatives.reserve(operations.size());
  for (const Standing& operation : operations)
    alternatives.push_back(obstacles_to_all({operation}));
  return obstacles_to_any(alternatives);
}

/// The polls at the end of the log that the rank still makes, oldest first.
std::vector<RecordIndex> current_polls(const RankLog& log) {
  std::vector<RecordIndex> polls;
  for (auto end = static_cast<RecordIndex>(log.records.size()); end > 0;) {
    end = log.call_of(end - 1);
    const Record& poll = log.records[end];
    if (!poll.has(flag::poll)) break;
    if (poll.call != Call::Wtime && poll.end >= log.header.pulse.futile_since) polls.push_back(end);
  }
  std::ranges::reverse(polls);
  return polls;
}

Obstacles examine_rank(const Snapshot& snapshot, const RankLog& log, Wait& wait) {
  wait.call = log.call_of(log.records.size() - 1);
  if (!log.records[wait.call].has(flag::returned)) {
    return examine_call(snapshot, log, wait.call, wait).value_or(Obstacles{});
  }
  const std::vector<RecordIndex> polls = current_polls(log);
  if (polls.empty()) return {};
  wait.call = polls.front();
  wait.polling = true;
  std::vector<Obstacles> alternatives;
  for (const RecordIndex poll : polls) {
    if (auto obstacles = examine_call(snapshot, log, poll, wait))
      alternatives.push_back(*obstacles);
  }
  // The loop may also be watching a window, which others can change without a message.
  const bool is_futile = log.header.pulse.futile_since != 0 && !log.marked(mark::has_window);
  return is_futile ? obstacles_to_any(alternatives) : Obstacles{};
}

enum class Life : std::uint8_t { live, waiting, finished };

/// The waiting ranks that no live rank can release, directly or through others.
std::vector<int> left_waiting(std::vector<Life> lives, const std::vector<Obstacles>& obstacles,
                              bool count_possible) {
  const auto cleared = [&](const std::vector<Helpers>& list) {
    return std::ranges::all_of(list, [&](const Helpers& helpers) {
      return std::ranges::any_of(helpers, [&](int rank) { return lives[rank] == Life::live; });
    });
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (std::size_t rank = 0; rank < lives.size(); ++rank) {
      if (lives[rank] == Life::waiting && cleared(obstacles[rank].certain) &&
          (!count_possible || cleared(obstacles[rank].possible))) {
        lives[rank] = Life::live;
        changed = true;
      }
    }
  }
  std::vector<int> ranks;
  for (int rank = 0; rank < std::ssize(lives); ++rank) {
    if (lives[rank] == Life::waiting) ranks.push_back(rank);
  }
  return ranks;
}

}  // namespace

Diagnosis diagnose(const Logs& logs, const Matching& matching) {
  const Snapshot snapshot{logs, matching};
  Diagnosis diagnosis;
  std::vector<Life> lives(logs.size(), Life::live);
  std::vector<Obstacles> obstacles(logs.size());
  bool doubtful = matching.guessed;
  for (int rank = 0; rank < std::ssize(logs); ++rank) {
    const RankLog& log = log_of(logs, rank);
    // A rank that is dying stays live here: its death, not a deadlock, is what ends the job.
    if (log.records.empty() || log.marked(mark::aborted | mark::failed | mark::truncated) ||
        log.header.signal != 0) {
      continue;
    }
    if (log.marked(mark::finalized | mark::exited)) {
      lives[rank] = Life::finished;
      doubtful |= !log.marked(mark::finalized);  // Most launchers are about to end the job.
      continue;
    }
    Wait wait{.rank = rank, .needs = {}};
    obstacles[rank] = examine_rank(snapshot, log, wait);
    if (!log.marked(mark::own_threads)) lives[rank] = Life::waiting;
    if (!wait.needs.empty()) diagnosis.waits.push_back(std::move(wait));
  }
  if (!std::ranges::all_of(logs, &RankLog::complete)) return diagnosis;

  diagnosis.deadlocked = left_waiting(lives, obstacles, true);
  diagnosis.others_run =
      std::ssize(diagnosis.deadlocked) + std::ranges::count(lives, Life::finished) <
      std::ssize(logs);
  if (left_waiting(lives, obstacles, false) != diagnosis.deadlocked) {
    diagnosis.proof = Proof::idleness;
  }
  for (const int rank : diagnosis.deadlocked) doubtful |= obstacles[rank].doubtful;
  if (doubtful) diagnosis.proof = Proof::patience;
  return diagnosis;
}

}  // namespace mpilab::tracer
