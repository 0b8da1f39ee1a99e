// The calls that open and close a window's epochs, and the order in which they may come.
#include "tracer/recorder/recorder.hpp"
#include "tracer/recorder/windows.hpp"

namespace mpilab::tracer {
namespace {

// The tags of the signals between MPI_Win_post, MPI_Win_start, MPI_Win_complete and MPI_Win_wait.
constexpr int posted = 0;
constexpr int completed = 1;

void note_unopened(const Invocation& call, std::string_view opener) {
  call.note("epoch-not-open", {{"opener", opener}});
}

/// Notes an epoch that must have been closed before this call.
void require_closed(const Invocation& call, const Window& window, bool locks, bool exposure) {
  std::optional<Origin> open;
  if (exposure && window.exposing) open = window.exposing->origin;
  if (window.accessing) open = window.accessing->origin;
  if (locks && !window.locks.empty()) open = window.locks.begin()->second.origin;
  if (open) call.note("epoch-still-open", {}, *open);
}

/// Notes an access that only a fence could have completed.
void require_complete(const Invocation& call, const Window& window) {
  if (!window.open.empty() && window.fenced && window.locks.empty() && !window.accessing) {
    call.note("access-unfinished", {}, window.open.begin()->second.origin);
  }
}

void complete_accesses(const Invocation* call, Window& window, int target) {
  const auto [first, last] = target == any ? std::pair{window.open.begin(), window.open.end()}
                                           : window.open.equal_range(target);
  for (auto each = first; each != last; ++each)
    recorder()->buffers.give_back(each->second.loans, call);
  window.open.erase(first, last);
}

Operation closing(const Window& window, int target) {
  return {.record = {.communicator = window.communicator->id,
                     .peer = target == any ? nobody : target,
                     .flags = flag::closes}};
}

int target_of(const Window& window, handlers::Rank rank) {
  if (!rank) return any;
  const int target = window.communicator->to_world(*rank);
  return target == any ? invalid : target;
}

/// Runs `body` with the window, if the tracer saw it made.
int with_window(Invocation& call, MPI_Win handle, auto body) {
  Entry entry{call};
  Window* window = recorder()->windows.find(word(handle));
  if (window != nullptr && window->exposed && call.function.call != Call::Win_free) {
    recorder()->buffers.check_exists(*window->exposed, call);
  }
  return entry.finish(window != nullptr ? body(entry, *window) : entry.run());
}

/// MPI may take a lock only when it must, so the rank may wait for it in any later call.
int run_under_locks(Entry& entry, const Window& window, int target) {
  for (const auto& [locked, lock] : window.locks) {
    if (target == any || locked == target || locked == any) entry.await(lock.index);
  }
  const int result = entry.run();
  entry.drop_unfinished_awaits();
  return result;
}

}  // namespace

Epoch Window::epoch_for(int target) const {
  for (const int key : {target, any}) {
    if (const auto lock = locks.find(key); lock != locks.end()) return lock->second.epoch;
  }
  if (accessing) {
    return std::ranges::contains(accessing->world_ranks, target) ? Epoch::group : Epoch::none;
  }
  return fenced && locks.empty() ? Epoch::fence : Epoch::none;
}

void Windows::note_unfinished(const Invocation& call) const {
  for (const auto& [handle, window] : all) {
    require_closed(call, window, true, true);
    require_complete(call, window);
  }
}

namespace handlers {

int free_window(Invocation& call, const MPI_Win* handle) {
  Recorder& self = *recorder();
  const MPI_Win freed = handle != nullptr ? *handle : MPI_WIN_NULL;
  return with_window(call, freed, [&](Entry& entry, Window& window) {
    require_closed(call, window, true, true);
    require_complete(call, window);
    const Started started = entry.add(meeting(window.communicator));
    const int result = entry.run();
    entry.complete(started, nullptr);
    if (result != MPI_SUCCESS) return result;
    complete_accesses(nullptr, window, any);
    self.buffers.give_back({window.exposed}, nullptr);
    self.handles.erase(Kind::window, word(freed));
    self.windows.all.erase(word(freed));
    if (self.windows.all.empty()) self.pulse().marks &= ~mark::has_window;
    return result;
  });
}

int fence(Invocation& call, int assertions, MPI_Win handle) {
  return with_window(call, handle, [&](Entry& entry, Window& window) {
    require_closed(call, window, true, true);
    if ((assertions & MPI_MODE_NOPRECEDE) != 0 && !window.open.empty()) {
      call.note("false-assertion", {}, window.open.begin()->second.origin);
    }
    Operation operation = meeting(window.communicator);
    operation.record.set(flag::closes);
    operation.record.found_tag = (assertions & MPI_MODE_NOPUT) != 0 ? no_put : any;
    constexpr int known =
        MPI_MODE_NOSTORE | MPI_MODE_NOPUT | MPI_MODE_NOPRECEDE | MPI_MODE_NOSUCCEED;
    if ((assertions & ~known) != 0) call.note("bad-assertion", {{"value", assertions}});
    const Started started = entry.add(operation);
    // Once all have come to the fence, what others put there may change an access's buffer.
    complete_accesses(&call, window, any);
    const int result = entry.run();
    entry.complete(started, nullptr);
    window.fenced = (assertions & MPI_MODE_NOSUCCEED) == 0;
    return result;
  });
}

int expose_to(Invocation& call, MPI_Group group, MPI_Win handle) {
  return with_window(call, handle, [&](Entry& entry, Window& window) {
    if (window.exposing) call.note("epoch-still-open", {}, window.exposing->origin);
    window.exposing = {call.origin(), world_ranks_of(group), {}};
    entry.add({});
    for (const int origin : window.exposing->world_ranks) {
      entry.add(signal(Role::send, window.communicator->id, origin, posted));
    }
    return entry.run();
  });
}

int end_exposure(Invocation& call, const int* done, MPI_Win handle) {
  Window* window = recorder()->windows.find(word(handle));
  const bool is_test = call.function.call == Call::Win_test;
  if (window != nullptr && !window->exposing) note_unopened(call, "MPI_Win_post");
  Entry entry{call};
  entry.add({});
  if (window == nullptr || !window->exposing) return entry.finish(entry.run());
  int result = is_test ? call() : MPI_SUCCESS;
  if (is_test && (result != MPI_SUCCESS || *done == 0)) return entry.finish_poll(result);
  std::vector<Started> heard;
  for (const int origin : window->exposing->world_ranks) {
    heard.push_back(entry.add(signal(Role::receive, window->communicator->id, origin, completed)));
  }
  window->exposing.reset();
  if (!is_test) result = entry.run();
  for (const Started& each : heard) entry.complete(each, nullptr);
  return entry.finish(result);
}

int start_access(Invocation& call, MPI_Group group, MPI_Win handle) {
  return with_window(call, handle, [&](Entry& entry, Window& window) {
    require_closed(call, window, true, false);
    require_complete(call, window);
    window.fenced = false;
    Window::Group& targets = window.accessing.emplace(call.origin(), world_ranks_of(group));
    entry.add({});
    for (const int target : targets.world_ranks) {
      const Operation post = signal(Role::receive, window.communicator->id, target, posted);
      targets.awaited.push_back(entry.add(post).index);
    }
    const int result = entry.run();
    for (const RecordIndex index : targets.awaited) entry.complete({index}, nullptr);
    return result;
  });
}

int end_access(Invocation& call, MPI_Win handle) {
  return with_window(call, handle, [&](Entry& entry, Window& window) {
    if (!window.accessing) note_unopened(call, "MPI_Win_start");
    const Window::Group targets = std::exchange(window.accessing, {}).value_or(Window::Group{});
    entry.add(closing(window, any));
    for (const int target : targets.world_ranks) {
      entry.add(signal(Role::send, window.communicator->id, target, completed));
    }
    // MPI_Win_start need not wait for the targets' MPI_Win_post, and then this call does.
    for (const RecordIndex index : targets.awaited) entry.await(index);
    complete_accesses(&call, window, any);
    const int result = entry.run();
    entry.drop_unfinished_awaits();
    return result;
  });
}

int lock(Invocation& call, int type, Rank rank, int assertions, MPI_Win handle) {
  return with_window(call, handle, [&](Entry& entry, Window& window) {
    const int target = target_of(window, rank);
    if (target < any) return entry.run();
    require_closed(call, window, target == any || window.locks.contains(any), false);
    require_complete(call, window);
    if (const auto held = window.locks.find(target); held != window.locks.end()) {
      call.note("epoch-still-open", {}, held->second.origin);
    }
    const Epoch epoch = type == MPI_LOCK_EXCLUSIVE ? Epoch::exclusive_lock : Epoch::shared_lock;
    const bool waits = (assertions & MPI_MODE_NOCHECK) == 0;
    const Started started = entry.add({.record = {.communicator = window.communicator->id,
                                                  .peer = target,
                                                  .found_tag = static_cast<std::int32_t>(epoch),
                                                  .role = waits ? Role::lock : Role::none}});
    const int result = entry.run();
    if (result == MPI_SUCCESS) window.locks[target] = {epoch, call.origin(), started.index};
    return result;
  });
}

int unlock(Invocation& call, Rank rank, MPI_Win handle) {
  return with_window(call, handle, [&](Entry& entry, Window& window) {
    const int target = target_of(window, rank);
    if (target < any) return entry.run();
    if (!window.locks.contains(target))
      note_unopened(call, rank ? "MPI_Win_lock" : "MPI_Win_lock_all");
    entry.add(closing(window, target));
    complete_accesses(&call, window, target);
    const int result = run_under_locks(entry, window, target);
    if (const auto held = window.locks.extract(target))
      entry.complete({held.mapped().index}, nullptr);
    return result;
  });
}

int flush(Invocation& call, Rank rank, MPI_Win handle) {
  return with_window(call, handle, [&](Entry& entry, Window& window) {
    const int target = target_of(window, rank);
    if (target < any) return entry.run();
    if (window.locks.empty() || (rank && window.epoch_for(target) == Epoch::none)) {
      note_unopened(call, "MPI_Win_lock");
    }
    const Call name = call.function.call;
    const bool is_local = name == Call::Win_flush_local || name == Call::Win_flush_local_all;
    Operation operation = closing(window, target);
    operation.record.found_tag = is_local ? only_reads : any;
    entry.add(operation);
    complete_accesses(&call, window, target);
    return run_under_locks(entry, window, target);
  });
}

}  // namespace handlers
}  // namespace mpilab::tracer
