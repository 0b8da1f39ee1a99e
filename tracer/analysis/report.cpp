#include "tracer/analysis/report.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <tuple>
#include <unordered_map>

#include "tracer/analysis/deadlock.hpp"
#include "tracer/analysis/observation.hpp"
#include "tracer/analysis/races.hpp"
#include "tracer/analysis/tables.hpp"
#include "tracer/analysis/time_split.hpp"
#include "tracer/analysis/values.hpp"

namespace mpilab::tracer {
namespace {

using Json = nlohmann::json;

constexpr std::array role_names{"none", "send", "receive", "probe", "collective", "none",
                                "none", "none", "none",    "lock",  "none"};
constexpr std::array disagreement_names{"absent", "size", "root", "call"};
constexpr std::size_t most_values_shown = 150'000;
constexpr std::size_t most_listed = 1000;  // For each rank, of things that a person will read.

std::string text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Of a Note.
Json fields_in(std::string_view text) {
  Json fields = Json::object();
  for (std::size_t end = 0; (end = text.find('\t')) != std::string::npos;
       text.remove_prefix(end + 1)) {
    const std::string_view field = text.substr(0, end);
    if (const std::size_t sign = field.find('='); sign != std::string::npos) {
      fields[std::string{field.substr(0, sign)}] = field.substr(sign + 1);
    }
  }
  return fields;
}

/// The call that names an operation's buffer, which may be its MPI_Mrecv or its MPI_Send_init.
Record with_buffer(const RankLog& log, RecordIndex index) {
  Record record = log.records[index];
  const std::span<const std::int64_t> list = log.list(record.list);
  const bool is_probe = record.call == Call::Mprobe || record.call == Call::Improbe;
  if (is_probe && record.link > index && record.link < log.records.size())
    return log.records[record.link];
  const bool is_message = record.role == Role::send || record.role == Role::receive;
  if (is_message && list.size() % 3 == 2 &&
      static_cast<std::size_t>(list.back()) < call_names.size()) {
    record.site = static_cast<std::uint64_t>(list[list.size() - 2]);
    record.call = static_cast<Call>(list.back());
  }
  return record;
}

const char* ending_of(const RankLog& log) {
  if (!log.present) return "untraced";
  if (log.marked(mark::failed)) return "failed";
  if (log.marked(mark::aborted)) return "aborted";
  if (log.header.signal != 0 && !log.marked(mark::exited)) return "crashed";
  if (log.marked(mark::finalized)) return "finalized";
  return log.marked(mark::exited) ? "exited" : "killed";
}

class Report {
 public:
  Report(std::ostream& out, const Logs& logs) : out_{out}, logs_{logs}, matching_{match(logs)} {
    for (const auto& [id, group] : matching_.groups) communicator(id);
  }

  void write(bool proven) {
    // These come first, so that their memory is free again when the tables need it.
    const Races races = find_races(logs_, matching_);
    const Json observed = observations();
    const Numbering numbering{
        [this](int rank, std::uint64_t address) { return site(rank, address); },
        [this](std::uint64_t id) { return communicator(id); }};
    const Json time = split_time(logs_, matching_, numbering);
    Tables tables = write_tables(out_, logs_, matching_, numbering);
    timelines_ = std::move(tables.timelines);
    out_ << "\n{\"tables\":" << text(tables.layout) << ",\"ranks\":[";
    for (int rank = 0; rank < std::ssize(logs_); ++rank) {
      out_ << (rank == 0 ? "" : ",") << "{\"facts\":" << text(facts(rank)) << '}';
    }
    out_ << "],\"time\":" << text(time) << ",\"values\":";
    write_values();
    const Diagnosis diagnosis = diagnose(logs_, matching_);
    const bool believed = proven || (diagnosis.proof == Proof::state &&
                                     std::ranges::none_of(diagnosis.waits, &Wait::polling));
    out_ << ",\"deadlocked\":" << text(believed ? diagnosis.deadlocked : std::vector<int>{})
         << ",\"waits\":" << text(waits(diagnosis)) << ",\"observations\":" << text(observed)
         << ",\"choices\":" << text(races.choices) << ",\"races\":" << text(listed(races.races))
         << ",\"disagreements\":" << text(disagreements()) << ",\"made_by\":" << text(made_by())
         << ",\"communicators\":" << text(communicators()) << ",\"calls\":" << text(call_names)
         << ",\"sites\":" << text(sites_) << "}\n";
  }

 private:
  /// For the first messages and collectives: a message's number, or a rank and an event, and
  /// whether it is a result. Written row by row, since there are many.
  void write_values() {
    const char* separator = "[";
    for (int rank = 0; rank < std::ssize(logs_); ++rank) {
      const RankLog& log = log_of(logs_, rank);
      for (const Glimpse& glimpse : log.glimpses) {
        const Place place{rank, glimpse.record};
        const bool is_message = record_at(logs_, place).role == Role::send;
        const std::size_t share = is_message ? 1 : 2 * logs_.size();
        if (share * matching_.partner(place) >= most_values_shown) continue;
        const auto [type, first] = values_in(log, glimpse);
        const Json of = is_message ? Json(matching_.partner(place))
                                   : Json{rank, event_of(place), glimpse.is_result};
        out_ << std::exchange(separator, ",") << text({of, type, first});
      }
    }
    out_ << (*separator == '[' ? "[]" : "]");
  }

  Json facts(int rank) {
    const RankLog& log = log_of(logs_, rank);
    Json blind_spots = Json::array();
    for (const BlindSpot& spot : log.header.blind_spots) {
      if (spot.name.view().empty()) break;
      blind_spots.push_back({spot.name.view(), site(rank, spot.site)});
    }
    Json unfinished = Json::array();
    Json peers = Json::array();
    std::set<std::tuple<std::uint64_t, Role, int>> seen;
    for (const auto [index, record] : enumerate_u32(log.records)) {
      if (record.has(flag::request) && !record.has(flag::done | flag::freed) &&
          unfinished.size() < most_listed) {
        unfinished.push_back(operation({rank, index}));
      }
      // Enough to tell a wrap-around gone wrong from a chain's end: who meant whom, and where.
      const bool telling = record.peer == nobody || record.has(flag::minus_one) ||
                           (record.peer >= 0 && record.peer == rank - 1);
      if ((record.role == Role::send || record.role == Role::receive) && telling &&
          !record.has(flag::internal | flag::cancelled) && seen.size() < most_listed &&
          seen.emplace(std::uint64_t{record.site}, record.role, record.peer).second) {
        peers.push_back(operation({rank, index}));
      }
    }
    const Nanoseconds start = log.records.empty() ? UINT64_MAX : log.records.front().end;
    const Nanoseconds span = log.header.finalizing - std::min(start, log.header.finalizing);
    return {{"ending", ending_of(log)},
            {"signal", log.header.signal},
            {"code", log.header.code},
            {"error", log.header.error.view()},
            {"crash_site", sites(rank, log.header.crash_site)},
            {"call", log.header.call_site != 0 ? log.header.call.view() : ""},
            {"call_site", site(rank, log.header.call_site)},
            {"failure", fields_in(log.header.failure.view())},
            {"phase", log.marked(mark::early)       ? "before"
                      : log.marked(mark::shut_down) ? "after"
                                                    : "during"},
            {"in_call", timelines_[rank].in_call},
            {"damaged", log.damaged},
            {"truncated", log.marked(mark::truncated)},
            {"threaded", log.marked(mark::threaded)},
            {"other_threads", log.marked(mark::other_threads)},
            {"blind_spots", blind_spots},
            {"unfinished", unfinished},
            {"edge_peers", peers},
            {"tallies", tallies(rank)},
            {"seconds", static_cast<double>(span) / 1e9},
            {"work", log.header.work},
            {"memory", log.header.memory},
            {"memory_site", site(rank, log.header.memory_site)}};
  }

  /// Each has a name, a site and a number of calls. A wildcard counts as a call.
  Json tallies(int rank) {
    const RankLog& log = log_of(logs_, rank);
    Json list = Json::array();
    for (const Tally& tally : log.header.tallies) {
      if (tally.calls == 0) break;
      list.push_back({tally.name.view(), site(rank, tally.site), tally.calls});
    }
    constexpr auto is_wild = &Record::is_wildcard;
    if (const auto first = std::ranges::find_if(log.records, is_wild); first != log.records.end()) {
      const auto count = std::ranges::count_if(log.records, is_wild);
      list.push_back({"MPI_ANY_SOURCE", site(rank, first->site), count});
    }
    return list;
  }

  Json operation(Place place) {
    const Record& record = record_at(logs_, place);
    return {{"rank", place.rank},
            {"event", event_of(place)},
            {"role", role_names.at(static_cast<std::size_t>(record.role))},
            {"peer", record.peer},
            {"tag", record.tag},
            {"minus_one", record.has(flag::minus_one)},
            {"forced_sync", record.has(flag::forced) && !record.is_wildcard()},
            {"is_signal", record.has(flag::internal)},
            {"steered", record.has(flag::forced) && record.is_wildcard()}};
  }

  /// Each has a kind, its rank and sites, those of the other line, and fields.
  Json observations() {
    Json list = Json::array();
    for (int rank = 0; rank < std::ssize(logs_); ++rank) {
      for (const Note& note : log_of(logs_, rank).header.notes) {
        if (note.kind.view().empty()) break;
        list.push_back({note.kind.view(), rank, sites(rank, note.here), rank,
                        sites(rank, note.earlier), fields_in(note.fields.view())});
      }
    }
    for (const auto find : {find_mismatches, find_hasty_sends, find_conflicts}) {
      for (auto& [kind, here, earlier, fields] : find(logs_, matching_)) {
        const Record mine = with_buffer(log_of(logs_, here.rank), here.index);
        const Record theirs = with_buffer(log_of(logs_, earlier.rank), earlier.index);
        fields["call"] = call_names.at(static_cast<std::size_t>(mine.call));
        fields["other"] = call_names.at(static_cast<std::size_t>(theirs.call));
        list.push_back({kind, here.rank, sites(here.rank, {mine.site}), earlier.rank,
                        sites(earlier.rank, {theirs.site}), fields});
      }
    }
    return list;
  }

  [[nodiscard]] Json listed(const std::vector<Race>& races) const {
    Json list = Json::array();
    for (const Race& race : races) {
      list.push_back({race.wildcard.rank, event_of(race.wildcard), race.choice, race.taken,
                      race.rival, race.harmlessness, race.kept, race.is_wildcard});
    }
    return list;
  }

  Json waits(const Diagnosis& diagnosis) {
    Json list = Json::array();
    for (const Wait& wait : diagnosis.waits) {
      Json needs = Json::array();
      for (const Need& need : wait.needs) {
        if (needs.size() == most_listed) break;
        needs.push_back({operation({wait.rank, need.operation}), need.peers});
      }
      list.push_back({{"rank", wait.rank},
                      {"event", event_of({wait.rank, wait.call})},
                      {"polling", wait.polling},
                      {"needs", needs}});
    }
    return list;
  }

  /// For each communicator, the first collective that went wrong; later ones follow from it.
  Json disagreements() {
    Json list = Json::array();
    for (const auto& [id, group] : matching_.groups) {
      bool size_listed = false;
      for (const std::uint32_t index : group.collectives) {
        const Collective& collective = matching_.collectives[index];
        const std::vector<int> skipped = skipped_by(collective);
        const bool size_only = skipped.empty() && collective.disagreement == Disagreement::size;
        if (skipped.empty() && collective.disagreement == Disagreement::none) continue;
        if (size_only && std::exchange(size_listed, true)) continue;
        Json calls = Json::array();
        for (const Place call : collective.calls) calls.push_back({call.rank, event_of(call)});
        list.push_back(
            {{"about", disagreement_names.at(static_cast<std::size_t>(collective.disagreement))},
             {"calls", calls},
             {"skipped_by", skipped}});
        if (!size_only) break;
      }
    }
    return list;
  }

  /// The members that finalized without making their call.
  [[nodiscard]] std::vector<int> skipped_by(const Collective& collective) const {
    std::vector<int> ranks = matching_.absent_from(collective);
    std::erase_if(ranks, [&](int rank) {
      return !log_of(logs_, rank).complete() || !log_of(logs_, rank).marked(mark::finalized);
    });
    return ranks;
  }

  [[nodiscard]] Json communicators() const {
    std::vector<std::vector<int>> members(communicators_.size());
    for (const auto& [id, group] : matching_.groups) members[communicators_.at(id)] = group.members;
    return members;
  }

  /// Each has a communicator, and the rank and event that made it.
  [[nodiscard]] Json made_by() const {
    Json list = Json::array();
    for (const auto& [id, group] : matching_.groups) {
      if (group.made.index == unmatched) continue;
      list.push_back({communicators_.at(id), group.made.rank, event_of(group.made)});
    }
    return list;
  }

  [[nodiscard]] std::uint32_t event_of(Place place) const {
    return timelines_[place.rank].started[place.index];
  }

  /// Numbers the communicators from 0, which is MPI_COMM_WORLD.
  int communicator(std::uint64_t id) {
    return communicators_.try_emplace(id, static_cast<int>(communicators_.size())).first->second;
  }

  std::vector<int> sites(int rank, const Stack& stack) {
    std::vector<int> numbers{site(rank, stack[0])};
    for (const std::uint64_t address : std::span{stack}.subspan(1)) {
      if (address != 0) numbers.push_back(site(rank, address));
    }
    return numbers;
  }

  /// Numbers the sites. Each is listed as its file, what that is, and an address or a script's
  /// line.
  int site(int rank, std::uint64_t address) {
    const auto [known, is_new] = site_of_address_[rank].try_emplace(address);
    if (!is_new) return known->second;
    SiteKey key{};
    const auto& modules = log_of(logs_, rank).header.modules;
    for (const Module& module : modules) {
      if (module.begin < address && address <= module.end) {
        const char* const kind = &module == modules.data() ? "program" : "library";
        key = {module.path.view(), module.is_script != 0 ? "script" : kind,
               address - module.bias - 1};
      }
    }
    const auto [numbered, is_first] =
        site_numbers_.try_emplace(key, static_cast<int>(sites_.size()));
    if (is_first) sites_.push_back(key);
    return known->second = numbered->second;
  }

  using SiteKey = std::tuple<std::string_view, std::string_view, std::uint64_t>;

  std::ostream& out_;
  const Logs& logs_;
  Matching matching_;
  std::vector<Timeline> timelines_;
  std::unordered_map<std::uint64_t, int> communicators_;
  std::vector<std::unordered_map<std::uint64_t, int>> site_of_address_{logs_.size()};
  std::map<SiteKey, int> site_numbers_;
  std::vector<SiteKey> sites_;
};

}  // namespace

void write_report(std::ostream& out, const Logs& logs, bool proven) {
  Report{out, logs}.write(proven);
}

}  // namespace mpilab::tracer
