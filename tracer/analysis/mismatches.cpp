#include <algorithm>
#include <set>
#include <tuple>

#include "tracer/analysis/observation.hpp"
#include "tracer/signature.hpp"

namespace mpilab::tracer {
namespace {

constexpr std::size_t most_mismatches = 2000;
constexpr std::size_t most_remembered_collectives = 10'000;

/// What one rank gives or takes.
struct End {
  Place place;
  std::uint64_t bytes = 0;
  std::span<const std::int64_t> signature;
};

/// A receive may have room to spare. In a collective, the two must be `equal`.
std::optional<Observation> compare(const End& giver, const End& taker, bool equal) {
  const bool fits = equal ? giver.bytes == taker.bytes : giver.bytes <= taker.bytes;
  if (fits && std::ranges::equal(giver.signature, taker.signature)) return {};
  const Signature sent = signature_in(giver.signature);
  const Signature taken = signature_in(taker.signature);
  const Fit fit = fit_of(sent, taken, std::min(giver.bytes, taker.bytes));
  if (fits && fit == Fit::exact) return {};
  const char* const of_size = equal ? "sizes" : "truncation";
  return Observation{fits || fit == Fit::wrong ? "types" : of_size,
                     taker.place,
                     giver.place,
                     {{"sent", in_words(sent, giver.bytes)},
                      {"taken", in_words(taken, taker.bytes)},
                      {"bytes", std::to_string(giver.bytes)},
                      {"room", std::to_string(taker.bytes)},
                      {"collective", equal ? "1" : "0"},
                      {"loose", fits && fit == Fit::loose ? "1" : "0"}}};
}

End end_at(const Logs& logs, Place place) {
  const Record& record = record_at(logs, place);
  const std::span<const std::int64_t> list = log_of(logs, place.rank).list(record.list);
  return {place, record.bytes, list.first(list.size() / 3 * 3)};
}

End end_at(const Logs& logs, Place place, const Part& part) {
  return {place, static_cast<std::uint64_t>(part.bytes),
          log_of(logs, place.rank).list(static_cast<std::uint64_t>(part.signature))};
}

std::string operator_of(const Record& record) {
  return std::string{operator_names.at(record.link % operator_names.size())};
}

std::optional<Observation> different_operators(const Logs& logs, const Collective& collective) {
  const Place* first = nullptr;
  for (const Place& call : collective.calls) {
    const Record& record = record_at(logs, call);
    if (record.link == 0) continue;
    if (first == nullptr) first = &call;
    if (const Record& theirs = record_at(logs, *first); record.link != theirs.link) {
      return Observation{"operators",
                         call,
                         *first,
                         {{"op", operator_of(record)}, {"other_op", operator_of(theirs)}}};
    }
  }
  return {};
}

std::optional<Observation> different_arguments(const Logs& logs, const Collective& collective) {
  const Record& first = record_at(logs, collective.calls.front());
  for (const Place call : collective.calls) {
    if (const Record& record = record_at(logs, call);
        record.found_tag != first.found_tag && !first.has(flag::closes)) {
      return Observation{"arguments",
                         call,
                         collective.calls.front(),
                         {{"digest", std::to_string(record.found_tag)}, {"loose", "0"}}};
    }
  }
  return {};
}

/// The first part of this rank's that does not fit its counterpart. One that is the same for every
/// peer is compared with the rank's own, the first and the last, which links all to all.
std::optional<Observation> different_parts(const Logs& logs, const Collective& collective,
                                           const std::vector<std::vector<Part>>& parts,
                                           std::size_t own) {
  const std::vector<Place>& calls = collective.calls;
  for (const Part& part : parts[own]) {
    const auto named = static_cast<std::size_t>(
        std::ranges::lower_bound(calls, part.peer, {}, &Place::rank) - calls.begin());
    if (part.peer != any && (named == calls.size() || calls[named].rank != part.peer)) continue;
    const std::array<std::size_t, 3> others{part.peer == any ? own : named, 0, calls.size() - 1};
    for (const std::size_t other : std::span{others}.first(part.peer == any ? 3 : 1)) {
      const auto theirs = std::ranges::find_if(parts[other], [&](const Part& each) {
        return each.gives != part.gives && (each.peer == any || each.peer == calls[own].rank);
      });
      if (theirs == parts[other].end()) continue;
      End giver = end_at(logs, calls[own], part);
      End taker = end_at(logs, calls[other], *theirs);
      if (part.gives == 0) std::swap(giver, taker);
      if (auto found = compare(giver, taker, true)) return found;
    }
  }
  return {};
}

}  // namespace

std::vector<Observation> mismatches_in(const Logs& logs, const Collective& collective) {
  std::vector<Observation> found;
  if (auto operators = different_operators(logs, collective)) found.push_back(*operators);
  if (auto arguments = different_arguments(logs, collective)) found.push_back(*arguments);
  std::vector<std::vector<Part>> parts;
  parts.reserve(collective.calls.size());
  for (const Place call : collective.calls) {
    parts.push_back(log_of(logs, call.rank).parts(record_at(logs, call)));
  }
  for (std::size_t own = 0; own < parts.size(); ++own) {
    if (auto mismatch = different_parts(logs, collective, parts, own)) found.push_back(*mismatch);
  }
  return found;
}

std::vector<Observation> find_mismatches(const Logs& logs, const Matching& matching) {
  std::vector<Observation> found;
  std::set<std::tuple<std::string, int, std::uint64_t, int, std::uint64_t>> seen;
  const auto add = [&](const Observation& each) {
    if (found.size() < most_mismatches &&
        seen.emplace(each.kind, each.here.rank, std::uint64_t{record_at(logs, each.here).site},
                     each.earlier.rank, std::uint64_t{record_at(logs, each.earlier).site})
            .second) {
      found.push_back(each);
    }
  };
  for (const Message& message : matching.sent_by_program()) {
    if (message.receive.index == unmatched) continue;
    if (auto each = compare(end_at(logs, message.send), end_at(logs, message.receive), false)) {
      add(*each);
    }
  }
  std::set<std::vector<std::uint64_t>> checked;
  std::vector<std::uint64_t> arguments;
  for (const auto& [id, group] : matching.groups) {
    for (const std::uint32_t index : group.collectives) {
      const Collective& collective = matching.collectives[index];
      if (collective.disagreement > Disagreement::size) break;  // The later ones are out of step.
      arguments.clear();
      for (const Place call : collective.calls) {
        const Record& record = record_at(logs, call);
        arguments.insert(arguments.end(), {record.site, record.list, record.link,
                                           static_cast<std::uint64_t>(record.found_tag)});
      }
      if (checked.size() == most_remembered_collectives) checked.clear();
      if (checked.insert(arguments).second)
        std::ranges::for_each(mismatches_in(logs, collective), add);
    }
  }
  return found;
}

}  // namespace mpilab::tracer
