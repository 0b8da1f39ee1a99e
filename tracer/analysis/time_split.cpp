#include "tracer/analysis/time_split.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "tracer/analysis/retiming.hpp"

namespace mpilab::tracer {
namespace {

constexpr std::size_t most_pieces_charged = 10'000'000;
constexpr std::size_t least_pieces_a_wait = 8;
constexpr std::size_t most_own_steps = 16;
constexpr Nanoseconds shortest_wait_compared = 5000;
constexpr unsigned slight_wait = 10;  // times shorter than the one that is charged
constexpr std::size_t least_rows_a_rank = 8;
constexpr std::size_t most_rows_of_all_ranks = 4096;
constexpr std::size_t most_causes = 2000;
constexpr Nanoseconds most_hops_drawn = 400;

/// Part of a chain: the work before a step, or the step's own transfer.
struct Piece {
  Place step;
  bool is_work = false;
  Nanoseconds time = 0;
};

/// Pieces that a reader takes for one. Transfers are the same on any rank.
struct Cause {
  int rank = any;
  int since = 0;  ///< The site of the call before the work.
  int site = 0;
  Call call = Call::Init;
  int waited_at = 0;  ///< The site of the call that it held up, where that matters.

  bool operator==(const Cause&) const = default;
};

struct CauseHash {
  std::size_t operator()(const Cause& cause) const {
    std::uint64_t hash = 0;
    for (const int part : {cause.rank, cause.since, cause.site, cause.waited_at}) {
      hash = (std::rotl(hash, 20) + static_cast<std::uint64_t>(part)) * 0x9E37'79B9'7F4A'7C15;
    }
    return std::rotl(hash, 32);
  }
};

struct Cost {
  double time = 0;
  std::uint64_t pieces = 0;
  std::uint64_t bytes = 0;
};

using Costs = std::unordered_map<Cause, Cost, CauseHash>;

/// The dearest first.
nlohmann::json rows_of(const Costs& costs, std::size_t most) {
  std::vector<std::pair<Cause, Cost>> sorted(costs.begin(), costs.end());
  std::ranges::sort(sorted, {}, [](const auto& each) {
    const Cause& cause = each.first;
    return std::tuple{-each.second.time, cause.rank, cause.site, cause.since, cause.waited_at};
  });
  sorted.resize(std::min(sorted.size(), most));
  nlohmann::json rows = nlohmann::json::array();
  for (const auto& [cause, cost] : sorted) {
    rows.push_back({cause.rank, cause.since, cause.site, cause.call, cause.waited_at, cost.time,
                    cost.pieces, cost.bytes});
  }
  return rows;
}

/// For a core, between MPI_Init and MPI_Finalize.
Nanoseconds time_queued(const RankLog& log) {
  if (!log.marked(mark::sees_cores)) return 0;
  const Queued last = log.records[log.call_of(log.records.size() - 1)].queued();
  return Nanoseconds{last.at_begin - log.records.front().queued().at_end} * 1000;
}

class Splitter {
 public:
  Splitter(const Logs& logs, const Matching& matching, const Numbering& numbering,
           const Retiming& times)
      : logs_{logs}, matching_{matching}, numbering_{numbering}, times_{times} {
    std::size_t waits = 1;
    for (const std::vector<Retimed>& records : times.records) {
      waits += std::ranges::count_if(
          records, [](const Retimed& each) { return each.begins_step && each.cause != unmatched; });
    }
    pieces_a_wait_ = std::max(least_pieces_a_wait, most_pieces_charged / waits);
  }

  nlohmann::json split() {
    nlohmann::json ranks = nlohmann::json::array();
    Nanoseconds origin = UINT64_MAX;
    Nanoseconds real_end = 0;
    Nanoseconds real_start = 0;
    Nanoseconds most_queued = 0;
    for (int rank = 0; rank < std::ssize(logs_); ++rank) {
      ranks.push_back(split_rank(rank));
      origin = std::min(origin, logs_[rank].records.front().begin);
      real_start = std::max(real_start, logs_[rank].records.front().end);
      real_end = std::max(real_end, logs_[rank].records.back().begin);
      most_queued = std::max(most_queued, time_queued(logs_[rank]));
    }
    const auto all_marked = [&](std::uint32_t bit) {
      return std::ranges::all_of(logs_, [&](const RankLog& log) { return log.marked(bit); });
    };
    const auto spins_on_clock = [](const RankLog& log) { return log.marked(mark::spins_on_clock); };
    nlohmann::json whole{{"length", times_.at(finalize_of(0)).left},
                         {"on_the_clock", real_end - std::min(real_end, real_start)},
                         {"most_queued", most_queued},
                         {"simulated", all_marked(mark::simulated)},
                         {"sees_cores", all_marked(mark::sees_cores)},
                         {"spins_on_clock", std::ranges::any_of(logs_, spins_on_clock)},
                         {"ranks", ranks},
                         {"causes", rows_of(charged_, most_causes)}};
    add_critical_path(whole, origin);
    return whole;
  }

 private:
  [[nodiscard]] Place finalize_of(int rank) const {
    return times_.step_of({rank, static_cast<RecordIndex>(logs_[rank].records.size() - 1)});
  }
  [[nodiscard]] Place before(Place step) const {
    return times_.step_of({step.rank, step.index - 1});
  }
  [[nodiscard]] int site_of(Place step) const {
    return numbering_.site(step.rank, record_at(logs_, step).site);
  }

  [[nodiscard]] Nanoseconds wait_in(Place step) const {
    return times_.ready(times_.at(step)) - times_.at(step).entered;
  }

  /// Goes back from the start of `step`, for as long as `visit` wants.
  void follow_chain(Place step, const auto& visit) const {
    while (step.index > 0) {
      const Place earlier = before(step);
      const Retimed& call = times_.at(earlier);
      if (!visit(Piece{step, true, times_.at(step).entered - call.left}) ||
          !visit(Piece{earlier, false, call.left - times_.ready(call)})) {
        return;
      }
      step = call.cause == unmatched ? earlier : Place{call.cause_rank, call.cause};
    }
  }

  [[nodiscard]] Cause cause_of(const Piece& piece) const {
    const Call call = record_at(logs_, piece.step).call;
    if (!piece.is_work) return {.site = site_of(piece.step), .call = call};
    return {piece.step.rank, site_of(before(piece.step)), site_of(piece.step), call};
  }

  /// Of the largest message or block that a step completes.
  [[nodiscard]] std::uint64_t bytes_of(Place step) const {
    const RankLog& log = logs_[step.rank];
    std::uint64_t most = 0;
    for (Place at = step; at.index < log.records.size() && times_.step_of(at).index == step.index;
         ++at.index) {
      const Place operation{at.rank, log.operation_of(at.index)};
      const std::uint32_t partner = matching_.partner(operation);
      if (partner == unmatched) continue;
      const bool is_message = record_at(logs_, operation).role != Role::collective;
      const Place sized = is_message ? matching_.messages[partner].send : operation;
      most = std::max(most, record_at(logs_, sized).bytes);
    }
    return most;
  }

  /// What a rank has done since it last waited, up to the end of `step`.
  void list_own_pieces(Place step) {
    own_pieces_.clear();
    const Nanoseconds wait = wait_in(step);
    for (std::size_t steps = 0; step.index > 0 && steps < most_own_steps; ++steps) {
      const Place earlier = before(step);
      const Retimed& call = times_.at(step);
      own_pieces_.push_back({step, true, call.entered - times_.at(earlier).left});
      own_pieces_.push_back({step, false, call.left - times_.ready(call)});
      if (slight_wait * wait_in(earlier) > wait) break;
      step = earlier;
    }
  }

  /// How much of a piece the rank that waited for it has done too. That much did not hold it up.
  Nanoseconds excused(const Piece& piece) {
    Nanoseconds rest = piece.time;
    const int site = site_of(piece.step);
    for (Piece& own : own_pieces_) {
      if (own.is_work != piece.is_work || site_of(own.step) != site) continue;
      const Nanoseconds shared = std::min(rest, own.time);
      rest -= shared;
      own.time -= shared;
    }
    return piece.time - rest;
  }

  /// Lists the pieces that held up `waiter`, and returns their time. That is the wait's own, or
  /// less if the chain is too long to follow. Each rank on it is compared with the one before.
  Nanoseconds list_pieces(Place waiter, Nanoseconds whole, bool compares) {
    const Retimed& wait = times_.at(waiter);
    pieces_.clear();
    own_pieces_.clear();
    if (compares) list_own_pieces(waiter);
    Nanoseconds followed = 0;
    follow_chain({wait.cause_rank, wait.cause}, [&](Piece piece) {
      if (piece.step.rank == waiter.rank) return false;
      piece.time = std::min(piece.time - excused(piece), whole - followed);
      followed += pieces_.emplace_back(piece).time;
      if (compares && !piece.is_work && wait_in(piece.step) > 0) list_own_pieces(piece.step);
      return followed < whole && pieces_.size() < pieces_a_wait_;
    });
    return followed;
  }

  void charge_pieces(Place waiter, double scale, Costs& costs) const {
    const int waited_at = site_of(waiter);
    for (const Piece& piece : pieces_) {
      if (piece.time == 0) continue;
      Cause cause = cause_of(piece);
      cause.waited_at = waited_at;
      costs[cause].time += scale * static_cast<double>(piece.time);
    }
  }

  /// First to the work that others had more of. The rest is of ranks that do the same, in turns.
  void charge(Place waiter, Costs& costs) {
    Nanoseconds rest = wait_in(waiter);
    if (rest >= shortest_wait_compared) {
      rest -= list_pieces(waiter, rest, /*compares=*/true);
      charge_pieces(waiter, 1, costs);
    }
    if (const Nanoseconds followed = rest > 0 ? list_pieces(waiter, rest, /*compares=*/false) : 0) {
      charge_pieces(waiter, static_cast<double>(rest) / static_cast<double>(followed), costs);
    }
  }

  /// The parts are work, transfer, and each kind of Delay.
  nlohmann::json split_rank(int rank) {
    std::array<Nanoseconds, 5> parts{};
    Costs costs;
    Costs work;
    Nanoseconds left = 0;
    for (Place place{rank, 0}; place.index < logs_[rank].records.size(); ++place.index) {
      const Retimed& step = times_.at(place);
      if (!step.begins_step) continue;
      const Nanoseconds worked = step.entered - std::exchange(left, step.left);
      work[{.rank = rank, .site = site_of(place)}].time += static_cast<double>(worked);
      parts[0] += worked;
      parts[1] += step.left - times_.ready(step);
      parts.at(2 + static_cast<std::size_t>(step.delay)) += wait_in(place);
      if (step.cause != unmatched) charge(place, costs);
    }
    for (const auto& [cause, cost] : costs) {
      charged_[{cause.rank, cause.since, cause.site, cause.call}].time += cost.time;
    }
    const std::size_t most = std::max(least_rows_a_rank, most_rows_of_all_ranks / logs_.size());
    return {{"parts", parts}, {"causes", rows_of(costs, most)}, {"work", rows_of(work, most)}};
  }

  /// Each hop is a rank, and the times on the real clock at which the path reaches and leaves it.
  void add_critical_path(nlohmann::json& whole, Nanoseconds origin) const {
    const Retimed& end = times_.at(finalize_of(0));
    const Place last = end.cause == unmatched ? finalize_of(0) : Place{end.cause_rank, end.cause};
    const auto clock = [&](Nanoseconds time) { return time - std::min(time, origin); };
    const Nanoseconds shortest_drawn = whole["on_the_clock"].get<Nanoseconds>() / most_hops_drawn;
    struct Hop {
      int rank;
      Nanoseconds from;
      Nanoseconds to;
    };
    std::vector<Hop> hops;
    Costs costs;
    follow_chain(last, [&](const Piece& piece) {
      if (piece.time > 0) {
        Cost& cost = costs[cause_of(piece)];
        cost = {cost.time + static_cast<double>(piece.time), cost.pieces + 1,
                cost.bytes + (piece.is_work ? 0 : bytes_of(piece.step))};
      }
      if (!piece.is_work) return true;
      const Hop hop{piece.step.rank, clock(record_at(logs_, before(piece.step)).end),
                    clock(record_at(logs_, piece.step).begin)};
      if (!hops.empty() && hops.back().rank == hop.rank) {
        hops.back().from = hop.from;
      } else if (hops.size() < most_hops_drawn || hop.from + shortest_drawn <= hops.back().from) {
        hops.push_back(hop);
      }
      return true;
    });
    whole["critical"] = rows_of(costs, most_causes);
    nlohmann::json& path = whole["path"] = nlohmann::json::array();
    std::ranges::reverse(hops);
    for (const Hop& hop : hops) path.push_back({hop.rank, hop.from, hop.to});
  }

  const Logs& logs_;
  const Matching& matching_;
  const Numbering& numbering_;
  const Retiming& times_;
  std::size_t pieces_a_wait_ = 0;
  std::vector<Piece> pieces_;
  std::vector<Piece> own_pieces_;
  Costs charged_;
};

}  // namespace

nlohmann::json split_time(const Logs& logs, const Matching& matching, const Numbering& numbering) {
  const Retiming times = retime(logs, matching);
  if (times.records.empty()) return nullptr;
  return Splitter{logs, matching, numbering, times}.split();
}

}  // namespace mpilab::tracer
