#include "tracer/analysis/matching.hpp"

#include <algorithm>
#include <bit>
#include <queue>
#include <unordered_map>

namespace mpilab::tracer {
namespace {

struct Channel {
  std::uint64_t communicator;
  std::int32_t source;
  std::int32_t tag;
  bool operator==(const Channel&) const = default;
};

struct ChannelHash {
  std::size_t operator()(const Channel& channel) const {
    const std::uint64_t ends = std::uint64_t{static_cast<std::uint32_t>(channel.source)} << 32U |
                               static_cast<std::uint32_t>(channel.tag);
    return std::rotl((ends ^ channel.communicator) * 0x9E37'79B9'7F4A'7C15, 32);
  }
};

/// Partitioned messages match only each other.
std::uint64_t lane_of(const Record& record) {
  return record.communicator + (record.has(flag::in_parts) ? 1 : 0);
}

/// The messages to one rank, queued by channel. A message may stand in several queues.
class Mailbox {
 public:
  explicit Mailbox(const std::vector<Message>& messages) : messages_{messages} {}

  void add(const Channel& channel, std::uint32_t message) {
    Queue& queue = queues_[channel];
    (queue.head == unmatched ? queue.head : links_[queue.tail].next) = links_.size();
    queue.tail = links_.size();
    links_.push_back({.message = message});
  }

  /// The oldest message of the channel that has no receive yet.
  std::uint32_t front(const Channel& channel) {
    const auto found = queues_.find(channel);
    if (found == queues_.end()) return unmatched;
    for (std::uint32_t& head = found->second.head; head != unmatched; head = links_[head].next) {
      if (messages_[links_[head].message].receive.index == unmatched) return links_[head].message;
    }
    return unmatched;
  }

 private:
  struct Queue {
    std::uint32_t head = unmatched;
    std::uint32_t tail = unmatched;
  };
  struct Link {
    std::uint32_t message;
    std::uint32_t next = unmatched;
  };
  const std::vector<Message>& messages_;
  std::unordered_map<Channel, Queue, ChannelHash> queues_;
  std::vector<Link> links_;
};

/// Merges the ranks' sends by time, keeping each rank's own order.
void collect_sends(const Logs& logs, bool signals, Matching& matching) {
  const auto is_send = [&](const Record& record) {
    return record.role == Role::send && record.peer >= 0 && !record.has(flag::cancelled) &&
           record.has(flag::internal) == signals;
  };
  const auto later = [&](Place a, Place b) {
    return std::pair{record_at(logs, a).begin, a.rank} >
           std::pair{record_at(logs, b).begin, b.rank};
  };
  std::priority_queue<Place, std::vector<Place>, decltype(later)> next{later};
  const auto advance = [&](Place place) {
    const std::vector<Record>& records = log_of(logs, place.rank).records;
    while (place.index < records.size() && !is_send(records[place.index])) ++place.index;
    if (place.index < records.size()) next.push(place);
  };
  for (int rank = 0; rank < std::ssize(logs); ++rank) advance({rank, 0});
  while (!next.empty()) {
    const Place send = next.top();
    next.pop();
    matching.partners[send.rank][send.index] = matching.messages.size();
    matching.messages.push_back({send, {.rank = record_at(logs, send).peer}});
    advance({send.rank, send.index + 1});
  }
}

void match_receives(const Logs& logs, int rank, std::span<const std::uint32_t> incoming,
                    Matching& matching) {
  const std::vector<Record>& records = log_of(logs, rank).records;
  const auto channel_of = [&](std::uint32_t message) {
    const Place send = matching.messages[message].send;
    return Channel{lane_of(record_at(logs, send)), send.rank, record_at(logs, send).tag};
  };
  const auto pair_up = [&](RecordIndex index, std::uint32_t message) {
    matching.partners[rank][index] = message;
    if (message != unmatched && records[index].role == Role::receive) {
      matching.messages[message].receive.index = index;
    }
  };

  // 1. Receives whose channel is known take from it, in the order in which they were posted.
  Mailbox exact{matching.messages};
  for (const std::uint32_t message : incoming) exact.add(channel_of(message), message);
  std::vector<RecordIndex> undecided;
  std::vector<RecordIndex> probes;
  for (const auto [index, record] : enumerate_u32(records)) {
    if (record.role == Role::probe && !record.has(flag::done)) probes.push_back(index);
    if (record.role != Role::receive && !(record.role == Role::probe && record.has(flag::done))) {
      continue;
    }
    if (record.has(flag::done)) {
      pair_up(index, exact.front({lane_of(record), record.found_peer, record.found_tag}));
    } else if (record.has(flag::cancelling)) {
      continue;
    } else if (undecided.empty() && record.peer != any && record.tag != any) {
      pair_up(index, exact.front({lane_of(record), record.peer, record.tag}));
    } else {
      undecided.push_back(index);
    }
  }

  // 2. Unfinished wildcards, what was posted after them, and probes get the oldest that is left.
  if (undecided.empty() && probes.empty()) return;
  Mailbox left{matching.messages};
  for (const std::uint32_t message : incoming) {
    if (matching.messages[message].receive.index != unmatched) continue;
    const auto [communicator, source, tag] = channel_of(message);
    for (const std::int32_t asked_source : {source, any}) {
      for (const std::int32_t asked_tag : {tag, any}) {
        left.add({communicator, asked_source, asked_tag}, message);
      }
    }
  }
  undecided.append_range(probes);
  for (const RecordIndex index : undecided) {
    const Record& record = records[index];
    const std::uint32_t message = left.front({lane_of(record), record.peer, record.tag});
    pair_up(index, message);
    matching.guessed |= message != unmatched && record.role == Role::receive && record.peer == any;
  }
}

/// Ranks may mix the forms of a file's collectives that do and do not name an offset.
std::string family_of(Call call) {
  std::string name{
      call_names.at(static_cast<std::size_t>(call == Call::Startall ? Call::Start : call))};
  if (const std::size_t at = name.find("_at_"); at != std::string::npos) name.erase(at, 3);
  return name;
}

void add_members(const RankLog& log, int rank, const Record& join, int ranks, Group& group) {
  group.size = join.bytes;
  const std::span<const std::int64_t> all = log.list(join.list);
  const bool is_listed = !all.empty() && all.front() >= 0 && all.back() < ranks &&
                         std::ranges::adjacent_find(all, std::greater_equal{}) == all.end();
  if (is_listed) {
    group.members.assign_range(all);
  } else if (group.members.empty() || group.members.back() < rank) {
    group.members.push_back(rank);
  }
}

void match_collectives(const Logs& logs, int rank, Matching& matching) {
  std::map<std::uint64_t, std::size_t> calls_made;
  for (const auto [index, record] : enumerate_u32(log_of(logs, rank).records)) {
    if (record.role != Role::join && record.role != Role::collective) continue;
    if (record.has(flag::cancelled)) continue;
    Group& group = matching.groups[record.communicator];
    if (record.role == Role::join) {
      if (record.communicator != world_id) {
        if (group.made.index == unmatched) group.made = {rank, index};
        add_members(log_of(logs, rank), rank, record, static_cast<int>(logs.size()), group);
      }
      continue;
    }
    const std::size_t position = calls_made[record.communicator]++;
    if (position == group.collectives.size()) {
      group.collectives.push_back(matching.collectives.size());
      matching.collectives.emplace_back().communicator = record.communicator;
    }
    matching.partners[rank][index] = group.collectives[position];
    Collective& collective = matching.collectives[group.collectives[position]];
    collective.calls.push_back({rank, index});
    collective.disagreement = std::max(collective.disagreement,
                                       compare_calls(record_at(logs, collective.calls[0]), record));
  }
}

}  // namespace

// In an intercommunicator, the ranks of the root's own group need not know which it is.
Disagreement compare_calls(const Record& a, const Record& b) {
  if (a.call != b.call && family_of(a.call) != family_of(b.call)) return Disagreement::call;
  const bool may_not_know = a.has(flag::uneven) && (a.peer == any || b.peer == any);
  if (a.peer != b.peer && !may_not_know) return Disagreement::root;
  return a.bytes != b.bytes && !a.has(flag::uneven) && !b.has(flag::uneven) ? Disagreement::size
                                                                            : Disagreement::none;
}

std::vector<int> Matching::absent_from(const Collective& collective) const {
  std::vector<int> absent;
  for (const int member : groups.at(collective.communicator).members) {
    if (!std::ranges::binary_search(collective.calls, member, {}, &Place::rank)) {
      absent.push_back(member);
    }
  }
  return absent;
}

Matching match(const Logs& logs) {
  Matching matching;
  Group& world = matching.groups[world_id];
  world.size = logs.size();
  for (const RankLog& log : logs) {
    world.members.push_back(static_cast<int>(world.members.size()));
    matching.partners.emplace_back(log.records.size(), unmatched);
  }
  collect_sends(logs, false, matching);
  const std::size_t sent_by_program = matching.messages.size();
  collect_sends(logs, true, matching);
  matching.signals = matching.messages.size() - sent_by_program;
  std::vector<std::vector<std::uint32_t>> incoming(logs.size());
  for (std::uint32_t message = 0; message < matching.messages.size(); ++message) {
    incoming[matching.messages[message].receive.rank].push_back(message);
  }
  for (int rank = 0; rank < std::ssize(logs); ++rank) {
    match_receives(logs, rank, incoming[rank], matching);
    match_collectives(logs, rank, matching);
  }
  return matching;
}

}  // namespace mpilab::tracer
