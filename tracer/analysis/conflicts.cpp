#include <algorithm>
#include <array>
#include <set>

#include "tracer/analysis/causality.hpp"
#include "tracer/analysis/observation.hpp"

namespace mpilab::tracer {
namespace {

constexpr std::size_t most_accesses = 200'000;
constexpr std::size_t most_compared = 64;  // Each access, with the latest to the same target.
constexpr std::size_t most_left_open = 256;
constexpr std::size_t most_found = 64;
constexpr std::array effect_names{"get", "put", "accumulate", "accumulate", "load", "store"};

using Target = std::pair<std::uint64_t, int>;  ///< A window and a rank.

struct Access {
  Place place;
  Nanoseconds time = 0;
  Effect effect = Effect::get;
  std::int64_t op = 0;
  Epoch epoch = Epoch::none;
  std::int64_t offset = 0;  ///< Of its displacement, in bytes.
  std::int64_t begin = 0;
  std::int64_t end = 0;
  std::span<const std::int64_t> ranges;  ///< Empty if it touches all from `begin` to `end`.
  std::uint32_t fences = 0;              ///< Before it.
  RecordIndex closed_by = unmatched;
  /// Its rank has read from a window under a lock, and may so have learnt that it is its turn.
  bool may_be_told = false;

  [[nodiscard]] bool is_local() const { return effect >= Effect::load; }
  [[nodiscard]] bool is_locked() const { return epoch >= Epoch::shared_lock; }
  [[nodiscard]] bool is_atomic() const {
    return effect == Effect::accumulate || effect == Effect::fetch;
  }
  [[nodiscard]] bool reads() const {
    return effect == Effect::get || effect == Effect::fetch || effect == Effect::load;
  }
};

bool is_sane(std::int64_t offset) { return std::abs(offset / 2) < std::int64_t{1} << 48U; }

bool touches(const Access& access, std::int64_t begin, std::int64_t end) {
  if (access.ranges.empty()) return access.begin < end && begin < access.end;
  for (std::size_t at = 0; at + 1 < access.ranges.size(); at += 2) {
    if (access.offset + access.ranges[at] < end && begin < access.offset + access.ranges[at + 1]) {
      return true;
    }
  }
  return false;
}

bool overlap(const Access& a, const Access& b) {
  if (a.end <= b.begin || b.end <= a.begin) return false;
  for (std::size_t at = 0; at + 1 < a.ranges.size(); at += 2) {
    if (touches(b, a.offset + a.ranges[at], a.offset + a.ranges[at + 1])) return true;
  }
  return a.ranges.empty() && touches(b, a.begin, a.end);
}

/// Unless something puts them in order.
bool may_clash(const Access& a, const Access& b) {
  const bool apart = a.place.rank != b.place.rank;
  const bool exclude = a.is_locked() && b.is_locked() &&
                       (a.epoch == Epoch::exclusive_lock || b.epoch == Epoch::exclusive_lock);
  // Locks and queues that are built of atomic calls mix operators, though MPI does not promise
  // that.
  const bool are_atomic =
      a.is_atomic() && b.is_atomic() &&
      (!apart || a.op == b.op || a.effect == Effect::fetch || b.effect == Effect::fetch);
  return !(a.reads() && b.reads()) && !are_atomic && !(a.is_local() && b.is_local()) &&
         a.fences == b.fences && !(apart && (exclude || b.may_be_told)) && overlap(a, b);
}

class Conflicts {
 public:
  explicit Conflicts(const Logs& logs) : logs_{logs} {
    for (int rank = 0; rank < std::ssize(logs); ++rank) {
      for (const auto [index, record] : enumerate_u32(logs[rank].records)) {
        if (record.role == Role::expose) windows_[{record.communicator, rank}] = index;
      }
    }
    for (int rank = 0; rank < std::ssize(logs) && !windows_.empty(); ++rank) collect(rank);
  }

  std::vector<Observation> find(const Matching& matching) && {
    std::map<int, std::vector<std::pair<const Access*, const Access*>>> suspects;
    for (auto& [target, accesses] : accesses_) {
      std::ranges::stable_sort(
          accesses, {}, [](const Access& each) { return std::pair{each.time, !each.is_local()}; });
      for (std::size_t later = 0; later < accesses.size(); ++later) {
        check_promise(target, accesses[later]);
        std::set<int> ranks;  // If a rank's latest access came before, so did its earlier ones.
        for (std::size_t back = 1; back <= std::min(later, most_compared); ++back) {
          const Access& earlier = accesses[later - back];
          if (may_clash(earlier, accesses[later]) && ranks.insert(earlier.place.rank).second) {
            suspects[earlier.place.rank].emplace_back(&earlier, &accesses[later]);
          }
        }
      }
    }
    if (suspects.empty() || !std::ranges::all_of(logs_, &RankLog::complete)) return found_;
    const Causality causality{logs_, matching};
    std::size_t passes = causality.affordable_passes();
    for (auto each = suspects.begin(); each != suspects.end() && passes-- > 0; ++each) {
      const Causality::Values progress = causality.progress_of(each->first);
      for (const auto& [a, b] : each->second) {
        // A load or store is logged with the call that follows it.
        const bool is_before_that = b->is_local() && a->place.rank == b->place.rank;
        const std::uint32_t known =
            progress[b->place.rank][b->place.index] - (is_before_that ? 1 : 0);
        if (a->closed_by == unmatched || known < Causality::entered(a->closed_by))
          add_clash(*a, *b);
      }
    }
    return std::move(found_);
  }

 private:
  void add(Observation observation) {
    const auto line = [&](Place place) { return std::uint64_t{record_at(logs_, place).site}; };
    if (found_.size() < most_found &&
        lines_.emplace(observation.here.rank, line(observation.here)).second) {
      found_.push_back(std::move(observation));
    }
  }

  void check_promise(const Target& target, const Access& access) {
    const auto fence = promises_.find({target, access.fences});
    if (fence != promises_.end() && access.epoch == Epoch::fence && !access.reads() &&
        !access.is_local()) {
      add({"broken-promise", access.place, {target.second, fence->second}, {}});
    }
  }

  void add_clash(const Access& a, const Access& b) {
    add({"window-conflict",
         b.place,
         a.place,
         {{"effect", effect_names.at(static_cast<std::size_t>(b.effect))},
          {"other_effect", effect_names.at(static_cast<std::size_t>(a.effect))},
          {"target", std::to_string(record_at(logs_, a.place).peer)},
          {"offset", std::to_string(std::max(a.begin, b.begin))}}});
  }

  /// Empty if it cannot be compared with others. A dynamic window has no unit.
  std::optional<Access> read_access(Place place) {
    const Record& record = record_at(logs_, place);
    const auto window = windows_.find({record.communicator, record.peer});
    const std::span<const std::int64_t> list = logs_[place.rank].list(record.list);
    if (window == windows_.end() || list.size() < 4 || list[0] < 0 ||
        list[0] >= std::ssize(effect_names) || list.size() > 1000 ||
        !std::ranges::all_of(list, is_sane)) {
      return {};
    }
    const Record& exposed = record_at(logs_, {record.peer, window->second});
    Access access{.place = place,
                  .time = record.begin,
                  .effect = Effect{list[0]},
                  .op = list[1],
                  .epoch = Epoch{record.found_tag},
                  .ranges = list.subspan(4)};
    if (access.is_local()) {
      access.begin = record.link;
      access.end = access.begin + static_cast<std::uint32_t>(record.bytes);
      return access;
    }
    if (exposed.link == 0) return {};
    const auto displacement = static_cast<std::int32_t>(record.link);
    access.offset = std::int64_t{displacement} * static_cast<std::int32_t>(exposed.link);
    access.begin = access.offset + list[2];
    access.end = access.offset + list[3];
    if (access.begin >= 0 && static_cast<std::uint64_t>(access.end) <= exposed.bytes) {
      return access.ranges.empty() ? std::nullopt : std::optional{access};
    }
    add({"window-range",
         place,
         {record.peer, window->second},
         {{"begin", std::to_string(access.begin)},
          {"end", std::to_string(access.end)},
          {"size", std::to_string(exposed.bytes)},
          {"displacement", std::to_string(displacement)},
          {"unit", std::to_string(exposed.link)}}});
    return {};
  }

  void collect(int rank) {
    const RankLog& log = logs_[rank];
    std::map<std::uint64_t, std::uint32_t> fences;
    std::multimap<Target, std::size_t> open;
    std::map<RecordIndex, std::pair<Target, std::size_t>> requested;  // Reads that a wait closes.
    bool may_be_told = false;
    for (RecordIndex call = 0, next = 0; call < log.records.size(); call = next) {
      next = call + static_cast<RecordIndex>(log.call_at(call).size());
      for (RecordIndex index = call; index < next; ++index) {
        const Record& record = log.records[index];
        if (const auto read = requested.find(record.link);
            record.role == Role::await && record.has(flag::done) && read != requested.end()) {
          RecordIndex& closed_by = accesses_[read->second.first][read->second.second].closed_by;
          closed_by = std::min(closed_by, call);
        }
        std::optional<Access> access =
            record.role == Role::access ? read_access({rank, index}) : std::nullopt;
        if (!access || ++count_ > most_accesses) continue;
        access->fences = fences[record.communicator];
        access->may_be_told = may_be_told;
        may_be_told = may_be_told || (access->reads() && access->is_locked());
        const Target target{record.communicator, record.peer};
        if (access->is_local()) access->closed_by = call;
        if (!access->is_local()) open.emplace(target, accesses_[target].size());
        if (record.has(flag::request) && access->reads())
          requested[index] = {target, accesses_[target].size()};
        accesses_[target].push_back(*access);
      }
      const Record& first = log.records[call];
      if (!first.has(flag::closes)) continue;
      if (first.role == Role::collective) {
        ++fences[first.communicator];
        if (first.found_tag == no_put)
          promises_[{{first.communicator, rank}, fences[first.communicator]}] = call;
      }
      const auto begin = open.lower_bound({first.communicator, first.peer});
      const auto end =
          open.upper_bound({first.communicator, first.peer < 0 ? INT32_MAX : first.peer});
      for (auto each = begin; each != end;) {
        Access& access = accesses_[each->first][each->second];
        const bool closes = first.found_tag != only_reads || access.reads();
        if (closes) access.closed_by = std::min(access.closed_by, call);
        // A write that many local flushes have left open is taken as closed, to keep this linear.
        if (access.place.index + most_left_open < call)
          access.closed_by = std::min(access.closed_by, call);
        each = access.closed_by != unmatched ? open.erase(each) : std::next(each);
      }
    }
  }

  const Logs& logs_;
  std::map<Target, RecordIndex> windows_;
  std::map<Target, std::vector<Access>> accesses_;
  /// The fences that promised MPI_MODE_NOPUT, by their place in the order of fences.
  std::map<std::pair<Target, std::uint32_t>, RecordIndex> promises_;
  std::size_t count_ = 0;
  std::vector<Observation> found_;
  std::set<std::pair<int, std::uint64_t>> lines_;
};

}  // namespace

std::vector<Observation> find_conflicts(const Logs& logs, const Matching& matching) {
  return Conflicts{logs}.find(matching);
}

}  // namespace mpilab::tracer
