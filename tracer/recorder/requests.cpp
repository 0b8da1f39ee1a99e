#include "tracer/recorder/requests.hpp"

#include <iterator>

#include "tracer/recorder/recorder.hpp"

namespace mpilab::tracer {

Pending& Requests::track(const Invocation& call, Pending started, const MPI_Request* request) {
  Recorder& self = *recorder();
  started.origin = call.origin();
  started.loans = self.buffers.lend(call);
  const Variable now{word(request), started.operations[0].index};
  const Variable before = std::exchange(variables_.at(now.address / 4 % variables_.size()), now);
  if (before.address == now.address && !self.log.full() &&
      !self.log[before.index].has(flag::done | flag::freed)) {
    overwritten_.try_emplace(self.log[before.index].site, before.index, call.origin());
  }
  latest = &pending.emplace(std::pair{word(*request), now.address}, started)->second;
  return *latest;
}

void Requests::prepare(const Invocation& call, Operation operation) {
  Recorder& self = *recorder();
  if (operation.record.role != Role::collective && call.function.trace == Trace::recorded) {
    std::vector<std::int64_t> list(std::from_range, self.log.stored(operation.record.list));
    list.insert(list.end(), {word(call.site), static_cast<std::int64_t>(call.function.call)});
    operation.record.list = self.log.list_of(list);
  }
  prepared[word(*call.request)] = {operation, call.origin(), self.buffers.read,
                                   self.buffers.written};
  self.handles.add(Kind::request, word(*call.request), call.origin());
}

Requests::PendingMap::iterator Requests::find(const MPI_Request& request) {
  const Word handle = word(request);
  const auto [first, last] = pending.equal_range({handle, word(&request)});
  if (first != last && std::next(first) == last) return first;
  // Which of several is meant cannot be told, so none of their buffers is watched any longer.
  const auto oldest = pending.lower_bound({handle, 0});
  const auto is_alike = [&](auto each) {
    return each != pending.end() && each->first.first == handle;
  };
  if (!is_alike(oldest)) return pending.end();
  if (is_alike(std::next(oldest))) {
    for (auto each = oldest; is_alike(each) && each->second.loans != Loans{}; ++each) {
      recorder()->buffers.give_back(std::exchange(each->second.loans, {}), nullptr);
    }
  }
  return first != last ? std::prev(last) : oldest;
}

Prepared* Requests::find_prepared(MPI_Request request) {
  const auto found = prepared.find(word(request));
  return found == prepared.end() ? nullptr : &found->second;
}

void Requests::finish_barriers(Word comm) {
  const auto [first, last] =
      comm == 0 ? std::pair{barriers.begin(), barriers.end()} : barriers.equal_range(comm);
  for (auto each = first; each != last; ++each) PMPI_Wait(&each->second, MPI_STATUS_IGNORE);
  barriers.erase(first, last);
}

void Requests::abandon(const Invocation& call, const Pending& request) {
  const LogWriter& log = recorder()->log;
  const Record& record = log[request.operations[0].index];
  if (record.peer >= any && (record.role == Role::send || record.role == Role::receive)) {
    abandoned_[call.site] = {request.origin, log.size(), record.role == Role::receive};
  }
}

/// A later message may have told the rank that the request was complete.
void Requests::note_leftovers() const {
  for (const auto& [site, request] : abandoned_) {
    const bool may_know = heard_at > request.at;
    if (request.receives || !may_know) {
      note("freed-active", {site}, {request.started.site},
           {{"other", request.started.function->name},
            {"use", request.receives ? "incoming" : "outgoing"},
            {"may_know", static_cast<int>(may_know)}});
    }
  }
  for (const auto& [site, later] : overwritten_) {
    if (const Record& lost = recorder()->log[later.first]; !lost.has(flag::done | flag::freed)) {
      note("request-overwritten", {later.second.site}, {site},
           {{"call", later.second.function->name},
            {"other", call_names.at(static_cast<std::size_t>(lost.call))}});
    }
  }
}

}  // namespace mpilab::tracer
