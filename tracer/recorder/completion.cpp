// Handlers of the calls that start, wait for, test, cancel or free requests.
#include "tracer/recorder/handlers.hpp"

namespace mpilab::tracer::handlers {
namespace {

using Awaited = Requests::Awaited;

void note_if_never_started(const Invocation& call, MPI_Request request) {
  Prepared* prepared = recorder()->requests.find_prepared(request);
  if (prepared != nullptr && prepared->operation.record.peer != nobody && !prepared->was_started &&
      !std::exchange(prepared->was_noted, true)) {
    call.note("never-started", {}, prepared->origin);
  }
}

/// A wait or a test. Its first record is the call, and one follows for each active operation.
class Completion {
 public:
  Completion(Invocation& call, std::span<MPI_Request> handles) : call_{call}, entry_{call} {
    entry_.add({});
    if (call.function.call != Call::Request_get_status)
      host::examine_array(call, "requests", std::as_bytes(handles), handles.size());
    awaited_.clear();
    for (const MPI_Request& handle : handles) {
      Awaited& awaited = awaited_.emplace_back();
      if (const auto found = requests_.find(handle); found != requests_.pending.end()) {
        awaited.index = recorder()->log.size();
        for (const Started& started : found->second.started()) entry_.await(started.index);
        awaited.request = requests_.pending.extract(found);
      } else if (handle != MPI_REQUEST_NULL && requests_.find_prepared(handle) == nullptr) {
        entry_.add({.record = {.role = Role::unknown}});
        call.note("unknown-request", {{"index", awaited_.size() - 1}, {"count", handles.size()}});
      }
    }
  }

  [[nodiscard]] bool has_active() const {
    return std::ranges::any_of(awaited_, [](const Awaited& each) { return !each.request.empty(); });
  }

  /// Makes the call with only the favoured rank's receive, once that is complete or in a test.
  int wait_or_test(std::span<MPI_Request> handles, bool is_test) {
    Steering& steering = recorder()->steering;
    const auto is_favoured = [&](const Awaited& each) {
      return sender_of(each) == steering.favoured();
    };
    const auto chosen =
        steering.favoured() == any ? awaited_.end() : std::ranges::find_if(awaited_, is_favoured);
    if (chosen == awaited_.end()) return is_test ? call_() : wait();
    MPI_Request& handle = handles[static_cast<std::size_t>(chosen - awaited_.begin())];
    int done = 0;
    while (!is_test && done == 0 && steering.favoured() != any) {
      PMPI_Request_get_status(handle, &done, MPI_STATUS_IGNORE);
    }
    if (!is_test && done == 0) return wait();
    const std::vector<MPI_Request> all(handles.begin(), handles.end());
    for (MPI_Request& each : handles) each = &each == &handle ? each : MPI_REQUEST_NULL;
    const int result = is_test ? call_() : wait();
    const MPI_Request left = handle;
    std::ranges::copy(all, handles.begin());
    handle = left;
    return result;
  }

  /// Whether it is about one receive, from a rank whose messages are to be late.
  [[nodiscard]] bool is_late() const {
    const int favoured = recorder()->steering.favoured();
    return favoured != any && awaited_.size() == 1 && sender_of(awaited_[0]) >= 0 &&
           sender_of(awaited_[0]) != favoured;
  }

  int wait() { return entry_.run(); }

  /// Under --sync-sends a wait for a collective lasts until every rank has started it.
  void wait_for_barriers() {
    for (Awaited& awaited : awaited_) {
      if (!awaited.request.empty() && awaited.request.mapped().barrier != MPI_REQUEST_NULL) {
        entry_.publish();
        PMPI_Wait(&awaited.request.mapped().barrier, MPI_STATUS_IGNORE);
      }
    }
  }

  /// Its buffers are the program's again.
  void release(std::size_t position) {
    if (Awaited& awaited = awaited_.at(position); !awaited.request.empty()) {
      awaited.request.mapped().seen_complete = true;
      recorder()->buffers.give_back(awaited.request.mapped().loans, &call_);
    }
  }

  void completed(int position, const MPI_Status* status) {
    const auto index = static_cast<std::size_t>(position);  // MPI_UNDEFINED is out of range.
    if (index >= awaited_.size() || awaited_[index].request.empty()) return;
    release(index);
    const Pending& pending = awaited_[index].request.mapped();
    RecordIndex await = awaited_[index].index;
    for (const Started& started : pending.started()) {
      entry_.complete(started, status);
      entry_.complete({.index = await++}, status);
    }
    if (pending.barrier != MPI_REQUEST_NULL)
      requests_.barriers.emplace(word(pending.barrier_comm), pending.barrier);
    awaited_[index].request = {};
    progressed_ = true;
  }

  int finish(int result, bool is_test) {
    for (Awaited& awaited : awaited_) requests_.pending.insert(std::move(awaited.request));
    if (is_test && !progressed_) return entry_.finish_poll(result);
    entry_.drop_unfinished_awaits();
    return entry_.finish(result);
  }

 private:
  static int sender_of(const Awaited& awaited) {
    if (awaited.request.empty()) return nobody;
    const Record& record = recorder()->log[awaited.request.mapped().operations[0].index];
    return record.role == Role::receive && !record.is_wildcard() ? record.peer : nobody;
  }

  Invocation& call_;
  Entry entry_;
  Requests& requests_ = recorder()->requests;
  std::vector<Awaited>& awaited_ = requests_.awaited;
  bool progressed_ = false;
};

/// A truncated message is an error, but its request is complete all the same.
bool is_over(const Invocation& call, int result) { return result == MPI_SUCCESS || !call.failed; }

}  // namespace

int start(Invocation& call, std::span<MPI_Request> requests) {
  Recorder& self = *recorder();
  Entry entry{call};
  for (const MPI_Request& request : requests) {
    Prepared* prepared = self.requests.find_prepared(request);
    if (prepared == nullptr) continue;
    if (const auto active = self.requests.find(request); active != self.requests.pending.end()) {
      call.note("started-twice", {}, active->second.origin);
      continue;
    }
    prepared->was_started = true;
    if (std::exchange(prepared->was_noted, false)) withdraw_note("never-started", prepared->origin);
    self.buffers.read = prepared->read;
    self.buffers.written = prepared->written;
    self.glimpses.keep(self.log, self.log.size(), Opening{prepared->read});
    self.buffers.check(call);
    Operation operation = prepared->operation;
    operation.record.set(flag::request);
    if (operation.record.role == Role::send) operation.record.link = self.buffers.digest();
    self.requests.track(call, {.operations = {entry.add(operation)}, .count = 1}, &request);
  }
  const int result = entry.run();
  self.buffers.rehash_just_posted();
  return entry.finish(result);
}

int complete_all(Invocation& call, std::span<MPI_Request> requests, int* done) {
  const bool is_test = call.function.call == Call::Test || call.function.call == Call::Testall;
  Completion completion{call, requests};
  const MPI_Status* statuses = statuses_for(call, requests.size());
  if (!is_test && !recorder()->requests.prepared.empty() && !completion.has_active()) {
    for (const MPI_Request request : requests) note_if_never_started(call, request);
  }
  if (!is_test) completion.wait_for_barriers();
  const int result = !is_test               ? completion.wait()
                     : completion.is_late() ? find_nothing(done)
                                            : call();
  if (is_over(call, result) && (!is_test || *done != 0)) {
    for (int nth = 0; nth < std::ssize(requests); ++nth) completion.completed(nth, statuses + nth);
  }
  return completion.finish(result, is_test);
}

int complete_any(Invocation& call, std::span<MPI_Request> requests, const int* index,
                 const int* done) {
  const bool is_test = call.function.call == Call::Testany;
  Completion completion{call, requests};
  const MPI_Status* status = statuses_for(call, 1);
  const int result = completion.wait_or_test(requests, is_test);
  if (is_over(call, result) && (!is_test || *done != 0)) completion.completed(*index, status);
  return completion.finish(result, is_test);
}

int complete_some(Invocation& call, std::span<MPI_Request> requests, const int* count,
                  const int* indices) {
  const bool is_test = call.function.call == Call::Testsome;
  Completion completion{call, requests};
  const MPI_Status* statuses = statuses_for(call, requests.size());
  const int result = completion.wait_or_test(requests, is_test);
  for (int nth = 0; is_over(call, result) && *count != MPI_UNDEFINED && nth < *count; ++nth) {
    completion.completed(indices[nth], statuses + nth);
  }
  return completion.finish(result, is_test);
}

// The request stays active even when it is found complete.
int peek(Invocation& call, MPI_Request request, const int* done) {
  Completion completion{call, {&request, 1}};
  const int result = call();
  if (result == MPI_SUCCESS && *done != 0) completion.release(0);
  return completion.finish(result, true);
}

int cancel(Invocation& call, const MPI_Request* request) {
  Recorder& self = *recorder();
  const auto found =
      request != nullptr ? self.requests.find(*request) : self.requests.pending.end();
  if (found != self.requests.pending.end()) {
    self.log[found->second.operations[0].index].set(flag::cancelling);
  }
  Entry entry{call};
  return entry.finish(entry.run());
}

int free_request(Invocation& call, const MPI_Request* request) {
  Recorder& self = *recorder();
  Entry entry{call};
  if (request == nullptr) return entry.finish(entry.run());
  if (const auto found = self.requests.find(*request); found != self.requests.pending.end()) {
    const Pending& pending = found->second;
    Record& first = self.log[pending.operations[0].index];
    if (first.role == Role::collective) call.note("collective-freed", {}, pending.origin);
    if (first.has(flag::cancelling)) {
      int done = 0;
      int cancelled = 1;
      MPI_Status status{};
      PMPI_Request_get_status(*request, &done, &status);
      if (done != 0) PMPI_Test_cancelled(&status, &cancelled);
      first.set(cancelled != 0 ? flag::cancelled : 0);
    } else if (!pending.seen_complete) {
      self.requests.abandon(call, pending);
    }
    for (const Started& started : pending.started()) self.log[started.index].set(flag::freed);
    self.buffers.give_back(pending.loans, nullptr);
    self.requests.pending.erase(found);
  }
  note_if_never_started(call, *request);
  if (self.requests.prepared.erase(word(*request)) != 0) {
    self.handles.erase(Kind::request, word(*request));
  }
  return entry.finish(entry.run());
}

}  // namespace mpilab::tracer::handlers
