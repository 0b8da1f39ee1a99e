// Making and freeing windows, and what reads or writes them. epochs.cpp has the rest.
#include "tracer/recorder/windows.hpp"

#include <array>
#include <limits>

#include "tracer/recorder/errors.hpp"
#include "tracer/recorder/recorder.hpp"

namespace mpilab::tracer {
namespace {

constexpr std::size_t most_local_accesses_between_calls = 16;
constexpr std::size_t most_local_accesses = 100'000;

ListNumber list_for(const Reach& reach, const std::vector<Range>& ranges) {
  std::vector<std::int64_t> numbers{static_cast<std::int64_t>(reach.effect), reach.op, reach.begin,
                                    reach.end};
  for (const Range& range : ranges) numbers.insert(numbers.end(), {range.begin, range.end});
  return recorder()->log.list_of(numbers);
}

/// `base` gives the memory's address once the call has been made.
int add_window(Invocation& call, std::int64_t bytes, std::int64_t unit, MPI_Comm comm,
               const MPI_Win* made, auto base) {
  Recorder& self = *recorder();
  Communicator* parent = self.find(comm);
  Entry entry{call};
  const Started started = entry.add(meeting(parent));
  const int result = entry.run();
  entry.complete(started, nullptr);
  if (result != MPI_SUCCESS || parent == nullptr) return entry.finish(result);
  Window& window = self.windows.all[word(*made)] = {};
  window.communicator = &add_copy(*parent);
  window.memory = {base(), base() + bytes};
  if (bytes > 0) window.exposed = self.buffers.lend(call, Use::exposes, {window.memory});
  entry.add(joining(*window.communicator));
  entry.add({.record = {.communicator = window.communicator->id,
                        .bytes = static_cast<std::uint64_t>(bytes),
                        .link = static_cast<std::uint32_t>(unit),
                        .role = Role::expose}});
  self.handles.add(Kind::window, word(*made), call.origin());
  self.pulse().marks |= mark::has_window;
  catch_fatal_errors(*made);
  return entry.finish(result);
}

/// The data of an access must fit where it goes, as that of a message must.
void compare(const Invocation& call, const Data& from, const Data& to, std::string_view source) {
  const std::uint64_t bytes = bytes_of(from);
  const std::uint64_t room = bytes_of(to);
  if (bytes == 0 || to.count < 0 || recorder()->datatypes[to.type].size == 0) return;
  const Signature sent = recorder()->datatypes[from.type].signature;
  const Signature& taken = recorder()->datatypes[to.type].signature;
  const Fit fit = fit_of(sent, taken, std::min(bytes, room));
  if (fit != Fit::exact || bytes > room) {
    call.note(fit == Fit::exact ? "access-size" : "access-type",
              {{"source", source},
               {"sent", in_words(sent, bytes)},
               {"taken", in_words(taken, room)},
               {"loose", static_cast<int>(fit == Fit::loose && bytes <= room)}});
  }
}

Effect effect_of(const Data& given, const Data& fetched, MPI_Op op) {
  const bool fetches = fetched.type != MPI_DATATYPE_NULL;
  if (op != MPI_OP_NULL) return fetches ? Effect::fetch : Effect::accumulate;
  return given.type != MPI_DATATYPE_NULL ? Effect::put : Effect::get;
}

}  // namespace

Window* Windows::find(Word handle) {
  const auto found = all.find(handle);
  return found == all.end() ? nullptr : &found->second;
}

void Windows::touched(Range range, bool writes, std::uint64_t site) {
  for (const auto& [handle, window] : all) {
    const std::int64_t offset = range.begin - window.memory.begin;
    if (synced || offset < 0 || range.end > window.memory.end) continue;
    const auto bytes = static_cast<std::uint64_t>(range.end - range.begin);
    for (Operation& earlier : local_accesses_) {
      Record& record = earlier.record;
      const auto past = static_cast<std::uint64_t>(offset - record.link);
      if (record.site == site && record.communicator == window.communicator->id &&
          past <= record.bytes) {
        record.bytes = std::max(record.bytes, past + bytes);
        return;
      }
    }
    if (local_accesses_.size() == most_local_accesses_between_calls ||
        local_records_ == most_local_accesses) {
      return;
    }
    ++local_records_;
    const int rank = recorder()->rank;
    local_accesses_.push_back(
        {.record = {.site = site,
                    .list = list_for({writes ? Effect::store : Effect::load}, {}),
                    .communicator = window.communicator->id,
                    .bytes = bytes,
                    .peer = rank,
                    .found_tag = static_cast<std::int32_t>(window.epoch_for(rank)),
                    .link = static_cast<std::uint32_t>(offset),
                    .role = Role::access}});
  }
}

namespace handlers {

int create_window(Invocation& call, const Data& memory, std::int64_t unit, MPI_Comm comm,
                  const MPI_Win* made) {
  recorder()->buffers.add(call, Use::exposes, memory);
  return add_window(call, memory.count, unit, comm, made, [&] { return word(memory.address); });
}

int allocate_window(Invocation& call, std::int64_t bytes, std::int64_t unit, MPI_Comm comm,
                    const void* base, const MPI_Win* made) {
  return add_window(call, bytes, unit, comm, made,
                    [&] { return word(*static_cast<void* const*>(base)); });
}

int sync_window(Invocation& call) {
  recorder()->windows.synced = true;
  return call();
}

int access(Invocation& call, const Data& given, const Data& fetched, const Target& target,
           MPI_Op op) {
  Recorder& self = *recorder();
  Window* window = self.windows.find(word(target.window));
  Operation operation = describe(Role::access, window != nullptr ? window->communicator : nullptr,
                                 target.rank, MPI_ANY_TAG);
  Record& record = operation.record;
  if (window == nullptr || record.peer < 0) return perform(call, {&operation, 1});

  const Epoch epoch = window->epoch_for(record.peer);
  if (epoch == Epoch::none) call.note("no-epoch", {{"target", target.rank}});
  const Data there{nullptr, target.count, target.type};
  if (op != MPI_NO_OP) {
    self.buffers.add(call, Use::reads, given);
    compare(call, given, there, "origin");
  }
  self.buffers.add(call, Use::writes, fetched);
  if (fetched.type != MPI_DATATYPE_NULL) compare(call, there, fetched, "target");
  record.found_tag = static_cast<std::int32_t>(epoch);
  record.bytes = bytes_of(op == MPI_NO_OP || given.count == 0 ? fetched : given);
  if (bytes_of(there) > 0 &&
      target.displacement == static_cast<std::int32_t>(target.displacement)) {
    const Datatype& type = self.datatypes[target.type];
    const Range bounds = type.bounds_of(0, target.count);
    std::vector<Range> ranges;
    type.add_ranges(ranges, 0, target.count);
    record.link = static_cast<std::uint32_t>(target.displacement);
    record.list = list_for(
        {effect_of(given, fetched, op), operator_number(word(op)), bounds.begin, bounds.end},
        ranges);
  }
  const int result = perform(call, {&operation, 1});
  if (result == MPI_SUCCESS) {
    const Loans loans =
        call.request != nullptr ? self.requests.latest->loans : self.buffers.lend(call);
    window->open.emplace(record.peer, Window::Open{call.origin(), loans});
  }
  return result;
}

}  // namespace handlers
}  // namespace mpilab::tracer
