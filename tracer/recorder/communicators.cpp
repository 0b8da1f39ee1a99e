// Members agree on a new communicator's id without a message: each works it out from what they all
// know, such as the parent, how many have been made from it, and the lowest rank.
#include "tracer/recorder/communicators.hpp"

#include <algorithm>
#include <numeric>

#include "tracer/recorder/handlers.hpp"

namespace mpilab::tracer {
namespace {

std::vector<int> ranks_in(MPI_Comm comm, int (*group_of)(MPI_Comm, MPI_Group*)) {
  MPI_Group group{};
  group_of(comm, &group);
  std::vector<int> ranks = world_ranks_of(group);
  PMPI_Group_free(&group);
  return ranks;
}

/// The communicator without its id, and all its members in order.
std::pair<Communicator, std::vector<int>> ask_about(MPI_Comm handle, bool is_inter) {
  Communicator found{.peers = ranks_in(handle, PMPI_Comm_group), .is_inter = is_inter};
  std::vector<int> members = found.peers;
  found.size = static_cast<int>(members.size());
  PMPI_Comm_rank(handle, &found.rank);
  if (is_inter) {
    found.peers = ranks_in(handle, PMPI_Comm_remote_group);
    members.append_range(found.peers);
  }
  std::ranges::sort(members);
  return {found, members};
}

std::uint64_t next_origin(Communicator& parent) {
  return mix(1, std::rotl(parent.id, 32) + ++parent.children);
}

/// For one that only its own members make.
std::uint64_t next_origin(std::uint64_t channel) {
  return mix(channel, ++recorder()->meetings[channel]);
}

std::uint64_t channel_of(std::uint64_t start, const std::vector<int>& members) {
  return std::ranges::fold_left(members, mix(2, start), mix);
}

void name(Entry& entry, const Invocation& call, MPI_Comm handle, Communicator& made) {
  recorder()->by_handle[{Kind::communicator, word(handle)}] = &made;
  recorder()->handles.add(Kind::communicator, word(handle), call.origin());
  entry.add(joining(made));
}

void adopt(Entry& entry, const Invocation& call, MPI_Comm handle, std::uint64_t origin,
           bool is_inter, Topology topology = Topology::none) {
  auto [made, members] = ask_about(handle, is_inter);
  made.id = mix(origin, static_cast<std::uint64_t>(members.front()));
  made.topology = topology;
  name(entry, call, handle, recorder()->communicators.emplace_back(std::move(made)));
}

}  // namespace

std::int32_t Communicator::to_world(int peer) const {
  if (peer == MPI_ANY_SOURCE) return any;
  if (peer == MPI_PROC_NULL) return nobody;
  const auto index = static_cast<std::size_t>(peer);
  return index < peers.size() ? peers[index] : invalid;
}

std::vector<int> world_ranks_of(MPI_Group group) {
  MPI_Group world{};
  int size = 0;
  if (group == MPI_GROUP_NULL || PMPI_Group_size(group, &size) != MPI_SUCCESS) return {};
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  std::vector<int> ranks(static_cast<std::size_t>(size));
  std::ranges::iota(ranks, 0);
  std::vector<int> world_ranks(ranks.size());
  if (size > 0) PMPI_Group_translate_ranks(group, size, ranks.data(), world, world_ranks.data());
  PMPI_Group_free(&world);
  return world_ranks;
}

Operation add_first_communicators() {
  Recorder& self = *recorder();
  self.communicators.push_back(ask_about(MPI_COMM_WORLD, false).first);
  Communicator& alone = self.communicators.emplace_back(
      Communicator{.id = mix(mix(1, 0), static_cast<std::uint64_t>(self.rank)),
                   .peers = {self.rank},
                   .size = 1});
  self.by_handle[{Kind::communicator, word(MPI_COMM_SELF)}] = &alone;
  return joining(alone);
}

Communicator& add_copy(Communicator& parent) {
  const std::uint64_t id = next_origin(parent);
  Communicator& copy = recorder()->communicators.emplace_back(parent);
  copy.id = id;
  copy.children = 0;
  return copy;
}

Operation joining(const Communicator& communicator) {
  const std::size_t members =
      communicator.peers.size() + (communicator.is_inter ? communicator.size : 0);
  return {.record = {.communicator = communicator.id, .bytes = members, .role = Role::join}};
}

Operation meeting(const Communicator* communicator, std::int32_t agreed) {
  Operation operation = describe(Role::collective, communicator, MPI_PROC_NULL, MPI_ANY_TAG);
  operation.record.found_tag = agreed;
  return operation;
}

namespace handlers {

int duplicate(Invocation& call, MPI_Comm parent, const MPI_Comm* made) {
  Communicator* known = recorder()->find(parent);
  Operation operation = meeting(known);
  operation.record.set(call.request != nullptr ? flag::request : 0);
  Entry entry{call};
  const Pending pending{.operations = {entry.add(operation)}, .count = 1};
  const int result = entry.run();
  if (call.request != nullptr && result == MPI_SUCCESS) {
    recorder()->requests.track(call, pending, call.request);
  } else {
    entry.complete(pending.operations[0], nullptr);
  }
  if (known != nullptr && result == MPI_SUCCESS) name(entry, call, *made, add_copy(*known));
  return entry.finish(result);
}

int derive(Invocation& call, MPI_Comm parent, const MPI_Comm* made, Topology topology,
           std::int32_t agreed) {
  Communicator* known = recorder()->find(parent);
  Entry entry{call};
  const Started started = entry.add(meeting(known, agreed));
  const int result = entry.run();
  entry.complete(started, nullptr);
  if (known != nullptr && result == MPI_SUCCESS) {
    const std::uint64_t origin = next_origin(*known);
    const bool is_inter = known->is_inter && call.function.call != Call::Intercomm_merge;
    if (*made != MPI_COMM_NULL) adopt(entry, call, *made, origin, is_inter, topology);
  }
  return entry.finish(result);
}

int make_grid(Invocation& call, MPI_Comm parent, int dimensions, const int* lengths,
              const int* periodic, const MPI_Comm* made) {
  std::uint64_t hash = 0;
  for (int axis = 0; axis < dimensions && lengths != nullptr && periodic != nullptr; ++axis) {
    hash = mix(hash, 2 * lengths[axis] + (periodic[axis] != 0 ? 1 : 0));
  }
  return derive(call, parent, made, Topology::grid, static_cast<std::int32_t>(hash >> 33U));
}

// MPICH does not check the colour.
int split(Invocation& call, MPI_Comm parent, int colour, const MPI_Comm* made) {
  if (colour < 0 && colour != MPI_UNDEFINED) call.note("negative-colour", {{"colour", colour}});
  return derive(call, parent, made, Topology::none);
}

int derive_within(Invocation& call, MPI_Comm parent, MPI_Group group, const MPI_Comm* made,
                  MPI_Group remote) {
  Recorder& self = *recorder();
  const Communicator* known = self.find(parent);
  std::vector<int> members = world_ranks_of(group);
  const std::vector<int> others = world_ranks_of(remote);
  members.append_range(others);
  if (std::ranges::contains(members, MPI_UNDEFINED)) return unknown(call);
  std::ranges::sort(members);
  Entry entry{call};
  if (known == nullptr || !std::ranges::binary_search(members, self.rank)) {
    return entry.finish(entry.run());
  }
  const Communicator channel{.id = channel_of(known->id, members), .peers = members};
  const Started started = entry.add(meeting(&channel));
  Operation join = joining(channel);
  join.record.list = self.log.list_of(std::vector<std::int64_t>(members.begin(), members.end()));
  entry.add(join);
  const int result = entry.run();
  entry.complete(started, nullptr);
  if (result == MPI_SUCCESS) adopt(entry, call, *made, next_origin(channel.id), !others.empty());
  return entry.finish(result);
}

/// The two leaders meet, and each then tells its own group.
int connect_groups(Invocation& call, MPI_Comm own, int leader, Envelope other_leader,
                   const MPI_Comm* made) {
  const Communicator* group = recorder()->find(own);
  const bool leads = group != nullptr && group->rank == leader;
  const Communicator* bridge = leads ? recorder()->find(other_leader.comm) : nullptr;
  Entry entry{call};
  const Started started = entry.add(describe(Role::collective, group, leader, MPI_ANY_TAG));
  if (group == nullptr) return entry.finish(entry.run());
  Operation awaited = signal(Role::receive, mix(3, group->id), group->to_world(leader), 0);
  if (bridge != nullptr) {
    const int peer = bridge->to_world(other_leader.peer);
    entry.add(signal(Role::send, mix(4, bridge->id), peer, other_leader.tag));
    awaited = signal(Role::receive, mix(4, bridge->id), peer, other_leader.tag);
  }
  const Started heard = entry.add(leads && bridge == nullptr ? Operation{} : awaited);
  const int result = entry.run();
  entry.complete(started, nullptr);
  entry.complete(heard, nullptr);
  if (result != MPI_SUCCESS) return entry.finish(result);
  for (const int member : leads ? group->peers : std::vector<int>{}) {
    if (member != recorder()->rank) entry.add(signal(Role::send, mix(3, group->id), member, 0));
  }
  if (const std::vector<int> members = ask_about(*made, true).second;
      !std::ranges::contains(members, MPI_UNDEFINED)) {
    adopt(entry, call, *made, next_origin(channel_of(0, members)), true);
  }
  return entry.finish(result);
}

}  // namespace handlers
}  // namespace mpilab::tracer
