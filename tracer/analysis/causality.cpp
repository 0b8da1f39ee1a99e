#include "tracer/analysis/causality.hpp"

#include <algorithm>
#include <queue>

namespace mpilab::tracer {
namespace {

constexpr std::size_t most_steps = 200'000'000;

/// A rank's way through its log.
struct Cursor {
  RecordIndex call = 0;
  bool inside = false;

  void step(const RankLog& log) {
    if (inside) call += static_cast<RecordIndex>(log.call_at(call).size());
    inside = !inside;
  }
};

}  // namespace

/// The root's own block comes first among its parts.
Dependence dependence_of(const RankLog& log, int rank, const Record& collective) {
  const std::span<const std::int64_t> parts = log.list(collective.list);
  constexpr std::size_t words = sizeof(Part) / sizeof(std::int64_t);
  if (collective.peer < 0 || parts.size() < words || collective.has(flag::forced)) {
    return Dependence::all;
  }
  if (parts[parts.size() - words] != 0) return Dependence::none;
  return collective.peer == rank ? Dependence::all : Dependence::root;
}

Causality::Causality(const Logs& logs, const Matching& matching)
    : logs_{logs}, matching_{matching} {
  // At equal times a call is entered before another is left.
  using Turn = std::tuple<Nanoseconds, bool, int>;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> next;
  std::vector<Cursor> cursors(logs.size());
  const auto enqueue = [&](int rank) {
    const auto [call, inside] = cursors[rank];
    if (call == logs[rank].records.size()) return;
    const Record& record = logs[rank].records[call];
    next.emplace(inside && !record.has(flag::poll) ? record.end : record.begin, inside, rank);
  };
  for (int rank = 0; rank < std::ssize(logs); ++rank) enqueue(rank);
  while (!next.empty()) {
    const int rank = std::get<int>(next.top());
    next.pop();
    turns_.push_back(rank);
    cursors[rank].step(logs[rank]);
    enqueue(rank);
  }
}

std::size_t Causality::affordable_passes() const { return most_steps / (turns_.size() + 1); }

Causality::Values Causality::progress_of(int rank) const { return spread(rank, 0); }

Causality::Values Causality::depths() const { return spread(nobody, 1); }

Causality::Values Causality::spread(int source, std::uint32_t per_message) const {
  Values values;
  for (const RankLog& log : logs_) values.emplace_back(log.records.size());
  std::vector<std::uint32_t> now(logs_.size());
  std::vector<std::uint32_t> of_all(matching_.collectives.size());
  std::vector<std::uint32_t> of_root(matching_.collectives.size());

  const auto learnt_from = [&](Place place) -> std::uint32_t {
    const Record& operation = record_at(logs_, place);
    const std::uint32_t partner = matching_.partner(place);
    if (partner == unmatched) return 0;
    if (operation.role == Role::collective) {
      const Dependence on = dependence_of(logs_[place.rank], place.rank, operation);
      return on == Dependence::all    ? of_all[partner]
             : on == Dependence::root ? of_root[partner]
                                      : 0;
    }
    const auto [send, receive] = matching_.messages[partner];
    if (operation.role != Role::send) return values[send.rank][send.index] + per_message;
    if (!operation.has(flag::synchronous) || receive.index == unmatched) return 0;
    // A synchronous send proves that its receive has matched.
    const bool is_over = receive.rank == source && !record_at(logs_, receive).has(flag::request);
    return values[receive.rank][receive.index] + (is_over ? 1 : 0);
  };

  std::vector<Cursor> cursors(logs_.size());
  for (const int rank : turns_) {
    const auto [call, inside] = cursors[rank];
    if (rank == source) now[rank] = entered(call);
    RecordIndex index = call;
    for (const Record& record : logs_[rank].call_at(call)) {
      const std::uint32_t partner = matching_.partner({rank, index});
      if (!inside) {
        values[rank][index] = now[rank];
      } else if (record.has(flag::done) && !record.has(flag::request)) {
        const RecordIndex operation = logs_[rank].operation_of(index);
        now[rank] = std::max(now[rank], learnt_from({rank, operation}));
      }
      if (!inside && record.role == Role::collective && partner != unmatched) {
        of_all[partner] = std::max(of_all[partner], now[rank]);
        if (record.peer == rank) of_root[partner] = now[rank];
      }
      ++index;
    }
    cursors[rank].step(logs_[rank]);
  }
  return values;
}

}  // namespace mpilab::tracer
