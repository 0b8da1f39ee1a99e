#include "tracer/recorder/recorder.hpp"

#include <algorithm>
#include <atomic>
#include <limits>
#include <tuple>

namespace mpilab::tracer {
namespace {

constexpr std::size_t most_different_polls = 4096;
constexpr std::uint64_t most_blocks_of_a_spin = 20;

bool same_poll(const Record& a, const Record& b) {
  const auto key = [](const Record& r) {
    return std::tuple{r.site,       r.call,      r.role,
                      r.peer,       r.tag,       r.communicator,
                      r.found_peer, r.found_tag, r.has(flag::continues) ? r.link + 1 : 0};
  };
  return key(a) == key(b);
}

}  // namespace

Communicator* Recorder::find(Kind kind, Word handle) {
  if (kind == Kind::communicator && handle == word(MPI_COMM_WORLD)) return &communicators.front();
  const auto found = by_handle.find({kind, handle});
  return found == by_handle.end() ? nullptr : found->second;
}

Operation describe(Role role, const Communicator* communicator, int peer, int tag) {
  if (communicator == nullptr) return {.record = {.role = Role::unknown}};
  const bool minus_one = peer == -1 && (role == Role::send || role == Role::receive);
  return {.record = {.communicator = communicator->id,
                     .peer = communicator->to_world(peer),
                     .tag = tag == MPI_ANY_TAG ? any : tag,
                     .role = role,
                     .flags = minus_one ? flag::minus_one : std::uint16_t{0}},
          .communicator = communicator};
}

Operation signal(Role role, std::uint64_t channel, int world_rank, int tag) {
  const unsigned flags = flag::internal | (role == Role::send ? flag::buffered : 0U);
  return {.record = {.communicator = channel,
                     .peer = world_rank,
                     .tag = tag,
                     .role = role,
                     .flags = static_cast<std::uint16_t>(flags)}};
}

Entry::Entry(Invocation& call)
    : call_{call},
      recorder_{*recorder()},
      log_{recorder_.log},
      first_{log_.size()},
      blank_{.site = call.site, .call = call.function.call} {
  host::catch_up();
  blank_.begin = host::now();
  if ((recorder_.pulse().marks & mark::sees_cores) != 0) {
    const std::uint32_t queued = host::queued(blank_.begin, blank_.call);
    blank_.work = std::bit_cast<std::uint64_t>(Queued{queued, queued});
  } else {
    blank_.work = host::work() - log_.header().spun;
    work_before_ = blank_.work - std::exchange(recorder_.last_work, blank_.work);
  }
}

void Entry::stamp_end(Record& record) const {
  record.end = host::now();
  if ((recorder_.pulse().marks & mark::sees_cores) == 0) return;
  const Queued queued{record.queued().at_begin, host::queued(record.end, blank_.call)};
  record.work = std::bit_cast<std::uint64_t>(queued);
}

Started Entry::add(const Operation& operation) {
  Record record = operation.record;
  record.begin = blank_.begin;
  record.site = record.site != 0 ? record.site : blank_.site;
  record.work = blank_.work;
  record.call = blank_.call;
  const RecordIndex index = log_.size();
  if (index > first_) record.set(flag::continues);
  log_.append(record);
  return {index, operation.communicator};
}

void Entry::complete(const Started& started, const MPI_Status* status) {
  if (log_.full()) return;
  Record& record = log_[started.index];
  int cancelled = 0;
  if (record.has(flag::cancelling) && status != nullptr) PMPI_Test_cancelled(status, &cancelled);
  const bool hears = record.role == Role::receive || record.role == Role::probe;
  if (cancelled != 0) {
    record.set(flag::cancelled);
  } else if (hears && record.peer != nobody && !record.has(flag::cancelled)) {
    const bool asks = status != nullptr && started.communicator != nullptr;
    const bool asks_source = asks && record.peer == any;
    record.found_peer =
        asks_source ? started.communicator->to_world(status->MPI_SOURCE) : record.peer;
    record.found_tag = asks && record.tag == any ? status->MPI_TAG : record.tag;
  }
  record.set(flag::done);
  if (record.role == Role::receive && record.found_peer >= 0 && !record.has(flag::internal)) {
    recorder_.steering.received();
  }
  if (hears || record.role == Role::collective) recorder_.requests.heard_at = first_;
}

void Entry::ensure_record() {
  if (log_.size() == first_) log_.append(blank_);
}

void Entry::publish() {
  ensure_record();
  for (const Operation& access : recorder_.windows.take_local_accesses()) add(access);
  recorder_.polls.clear();
  recorder_.pulse().futile_since = 0;
  log_.publish();
}

int Entry::run() {
  Pulse& pulse = recorder_.pulse();
  if ((pulse.marks & mark::threaded) != 0 && call_.request == nullptr &&
      host::has_threads() != ((pulse.marks & mark::own_threads) != 0)) {
    std::atomic_ref{pulse.marks} ^= mark::own_threads;
  }
  publish();
  host::may_block(true);
  return call_();
}

int Entry::finish(int result) {
  ensure_record();
  if (log_.size() > first_) {
    stamp_end(log_[first_]);
    log_[first_].set(flag::returned);
  }
  publish();
  return result;
}

bool Entry::repeats(RecordIndex earlier) const {
  const std::span<Record> mine = log_.from(first_);
  const std::size_t after = earlier + mine.size();
  return after <= first_ && !log_[static_cast<RecordIndex>(after)].has(flag::continues) &&
         std::ranges::equal(mine, log_.from(earlier).first(mine.size()), same_poll);
}

int Entry::finish_poll(int result) {
  ensure_record();
  if (result != MPI_SUCCESS || log_.full()) {
    return finish(result);
  }
  // A loop makes its polls in the same order each time, so the search mostly ends at once.
  std::vector<RecordIndex>& polls = recorder_.polls;
  RecordIndex index = first_;
  for (std::size_t tried = 0; tried < polls.size() && index == first_; ++tried) {
    const RecordIndex earlier = polls[recorder_.next_poll++ % polls.size()];
    index = repeats(earlier) ? earlier : first_;
  }
  Record& poll = log_[index];
  stamp_end(poll);
  poll.bytes += poll.end - blank_.begin;
  poll.link += poll.link < std::numeric_limits<std::uint32_t>::max() ? 1 : 0;
  if (index != first_ && work_before_ <= most_blocks_of_a_spin) {
    poll.set(flag::spinning);
    log_.header().spun += work_before_;
    recorder_.last_work -= work_before_;
  }
  if (index == first_) {
    poll.set(flag::poll | flag::returned);
    if (polls.size() == most_different_polls) {
      polls.clear();
    }
    polls.push_back(first_);
    log_.publish();
  } else {
    log_.shrink_to(first_);
  }
  host::polled(poll, blank_.begin, index != first_);
  return result;
}

void Entry::drop_unfinished_awaits() {
  const std::span<Record> mine = log_.from(first_);
  const auto kept_end = std::remove_if(mine.begin(), mine.end(), [](const Record& record) {
    return record.role == Role::await && !record.has(flag::done);
  });
  log_.shrink_to(first_ + static_cast<RecordIndex>(kept_end - mine.begin()));
}

MPI_Status* statuses_for(Invocation& call, std::size_t count) {
  if (call.status == nullptr) return nullptr;
  // NOLINTNEXTLINE(misc-redundant-expression): the standard lets the two differ.
  if (*call.status == MPI_STATUS_IGNORE || *call.status == MPI_STATUSES_IGNORE) {
    recorder()->statuses.resize(std::max(recorder()->statuses.size(), count + 1));
    *call.status = recorder()->statuses.data();
  } else if (*call.status != nullptr) {
    host::examine_array(call, "statuses", std::as_bytes(std::span{*call.status, count}), count);
  }
  return *call.status;
}

int perform(Invocation& call, std::span<const Operation> operations) {
  Recorder& self = *recorder();
  if (call.function.persistent) {
    const int result = call();
    if (result == MPI_SUCCESS) self.requests.prepare(call, operations.front());
    return result;
  }
  Entry entry{call};
  const RecordIndex first = self.log.size();
  const Record& what = operations.front().record;
  const bool is_collective = what.role == Role::collective;
  // These come before the check, which sorts the ranges. A reduction may work in place.
  const bool keeps = self.glimpses.wanted() && (is_collective || what.role == Role::send);
  const bool is_in_place = is_collective && what.link != 0 && self.buffers.read.empty();
  const Opening taken = keeps && is_collective ? Opening{self.buffers.written} : Opening{};
  const Opening given = !keeps ? Opening{} : is_in_place ? taken : Opening{self.buffers.read};
  self.buffers.check(call);
  Pending pending;
  for (Operation operation : operations) {
    operation.record.set(call.request != nullptr ? flag::request : 0);
    if (operation.record.role == Role::send && operation.record.link == 0) {
      operation.record.link = self.buffers.digest();
    }
    pending.operations.at(pending.count++) = entry.add(operation);
  }
  const MPI_Status* status = statuses_for(call, 1);
  if (keeps) {
    entry.publish();  // A bad address then ends the rank in its call.
    self.glimpses.keep(self.log, first, given);
  }
  const int result = entry.run();
  if (call.request != nullptr && result == MPI_SUCCESS) {
    self.requests.track(call, pending, call.request);
  } else {
    if (keeps && result == MPI_SUCCESS) self.glimpses.keep(self.log, first, taken, true);
    for (const Started& started : pending.started()) entry.complete(started, status);
  }
  return entry.finish(result);
}

}  // namespace mpilab::tracer
