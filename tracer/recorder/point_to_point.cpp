// Handlers of the calls that send, receive or probe.
#include <array>
#include <limits>

#include "tracer/recorder/handlers.hpp"

namespace mpilab::tracer::handlers {
namespace {

constexpr std::size_t most_buffered_sends = 256;

void describe_data(Record& record, const Data& data) {
  record.bytes = bytes_of(data);
  record.list = data.count > 0 ? recorder()->datatypes[data.type].list : 0;
}

Operation outgoing(const Data& data, const Envelope& to, unsigned mode) {
  Operation send = describe(Role::send, recorder()->find(to.comm), to.peer, to.tag);
  describe_data(send.record, data);
  send.record.set(mode);
  return send;
}

/// Under --explore a wildcard is turned into the rank that the order names next.
Operation listening(const Invocation& call, Role role, const Envelope& from) {
  Recorder& self = *recorder();
  const Communicator* communicator = self.find(from.comm);
  bool steered = false;
  if (from.peer == MPI_ANY_SOURCE && self.steering.next_sender() != any &&
      communicator != nullptr && !call.function.persistent) {
    const auto found = std::ranges::find(communicator->peers, self.steering.next_sender());
    steered = found != communicator->peers.end();
    if (steered) from.peer = static_cast<int>(found - communicator->peers.begin());
  }
  Operation operation = describe(role, communicator, from.peer, from.tag);
  operation.record.set(steered ? flag::forced : 0);
  return operation;
}

Operation incoming(const Invocation& call, const Data& data, const Envelope& from) {
  Operation receive = listening(call, Role::receive, from);
  describe_data(receive.record, data);
  if (!call.function.persistent) recorder()->steering.chose(receive.record);
  if (receive.record.peer != nobody) recorder()->buffers.add(call, Use::writes, data);
  return receive;
}

/// A matched probe takes its message out of the queue, so it is the receive that the log matches.
Operation probing(const Invocation& call, const Envelope& from, bool takes) {
  Operation operation = listening(call, takes ? Role::receive : Role::probe, from);
  operation.record.bytes = takes ? std::numeric_limits<std::int64_t>::max() : 0;
  return operation;
}

void keep_message(const Invocation& call, MPI_Message message, RecordIndex probe) {
  if (recorder()->log.full()) return;
  recorder()->requests.probed[word(message)] = probe;
  if (recorder()->log[probe].peer != nobody) keep_handle(call, Kind::message, word(message));
}

bool fits_an_int(const Data& data) { return data.count <= std::numeric_limits<int>::max(); }

}  // namespace

int find_nothing(int* found) {
  const int result =
      PMPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, found, MPI_STATUS_IGNORE);
  *found = 0;
  return result;
}

bool sync_sends() { return recorder() != nullptr && recorder()->sync_sends; }

unsigned standard_mode() { return sync_sends() ? flag::synchronous | flag::forced : 0; }

int send(Invocation& call, const Data& data, const Envelope& to, unsigned mode) {
  Recorder& self = *recorder();
  const Operation operation = outgoing(data, to, mode);
  if (operation.record.peer >= 0) self.buffers.add(call, Use::reads, data);
  if (mode == flag::buffered && !call.function.persistent) {
    if (self.requests.attached) self.buffers.check_exists(*self.requests.attached, call);
    self.requests.buffered.push_back(self.log.size());
    if (self.requests.buffered.size() > most_buffered_sends) self.requests.buffered.pop_front();
  }
  return perform(call, {&operation, 1});
}

int receive(Invocation& call, const Data& data, const Envelope& from) {
  return perform(call, std::array{incoming(call, data, from)});
}

int exchange(Invocation& call, const Data& out, const Envelope& to, const Data& in,
             const Envelope& from) {
  const auto synchronously = [&] {
    MPI_Request send = MPI_REQUEST_NULL;
    const int started = PMPI_Issend(out.address, static_cast<int>(out.count), out.type, to.peer,
                                    to.tag, to.comm, &send);
    if (started != MPI_SUCCESS) return started;
    const int received = PMPI_Recv(const_cast<void*>(in.address), static_cast<int>(in.count),
                                   in.type, from.peer, from.tag, from.comm, *call.status);
    const int sent = PMPI_Wait(&send, MPI_STATUS_IGNORE);
    return received != MPI_SUCCESS ? received : sent;
  };
  const bool forced = sync_sends() && call.status != nullptr && fits_an_int(out) && fits_an_int(in);
  if (forced) call.replace_with(synchronously);
  const Operation send = outgoing(out, to, forced ? standard_mode() : 0);
  if (send.record.peer >= 0) recorder()->buffers.add(call, Use::reads, out);
  return perform(call, std::array{send, incoming(call, in, from)});
}

int replace(Invocation& call, const Data& data, const Envelope& to, const Envelope& from) {
  Buffers& buffers = recorder()->buffers;
  Operation send = outgoing(data, to, 0);
  if (send.record.peer >= 0) buffers.add(call, Use::reads, data);
  send.record.link = buffers.digest();
  if (from.peer != MPI_PROC_NULL) {
    recorder()->glimpses.keep(recorder()->log, recorder()->log.size(), Opening{buffers.read});
    buffers.read.clear();
  }
  return perform(call, std::array{send, incoming(call, data, from)});
}

int probe(Invocation& call, const Envelope& from, const MPI_Message* message) {
  const RecordIndex index = recorder()->log.size();
  const Operation operation = probing(call, from, call.function.call == Call::Mprobe);
  recorder()->steering.chose(operation.record);
  const int result = perform(call, {&operation, 1});
  if (message != nullptr && result == MPI_SUCCESS) keep_message(call, *message, index);
  return result;
}

int poll_message(Invocation& call, const Envelope& from, int* found, const MPI_Message* message) {
  Entry entry{call};
  Operation operation = probing(call, from, false);
  const MPI_Status* status = statuses_for(call, 1);
  const int favoured = recorder()->steering.favoured();
  const bool is_late = favoured != any && operation.record.peer >= 0 &&
                       operation.record.peer != favoured && !operation.record.is_wildcard();
  const int result = is_late ? find_nothing(found) : call();
  const bool matched = result == MPI_SUCCESS && *found != 0;
  const bool taken = matched && message != nullptr && operation.communicator != nullptr;
  if (taken) {
    operation.record.role = Role::receive;
    operation.record.bytes = std::numeric_limits<std::int64_t>::max();
  }
  const Started started = entry.add(operation);
  if (matched) entry.complete(started, status);
  if (taken) keep_message(call, *message, started.index);
  taken ? entry.finish(result) : entry.finish_poll(result);
  if (matched && !entry.was_folded()) recorder()->steering.chose(operation.record);
  return result;
}

int receive_probed(Invocation& call, const Data& data, const MPI_Message* message) {
  Recorder& self = *recorder();
  if (const auto probe = self.requests.probed.extract(message != nullptr ? word(*message) : 0)) {
    drop_handle(Kind::message, probe.key());
    Record& receive = self.log[probe.mapped()];
    describe_data(receive, data);
    receive.link = self.log.size();
    if (receive.peer != nobody) self.buffers.add(call, Use::writes, data);
  }
  return perform(call, std::array{Operation{}});
}

/// The program and MPI take turns with the parts of its buffer, so that is not watched.
int in_parts(Invocation& call, Role role, const Data& data, const Envelope& with) {
  Operation operation = describe(role, recorder()->find(with.comm), with.peer, with.tag);
  describe_data(operation.record, data);
  operation.record.set(flag::in_parts);
  if (operation.record.peer >= 0) recorder()->buffers.add(call, Use::reads, data);
  recorder()->buffers.read.clear();
  return perform(call, {&operation, 1});
}

int attach_buffer(Invocation& call, const Data& memory) {
  Recorder& self = *recorder();
  self.buffers.add(call, Use::exposes, memory);
  const int result = call();
  if (result == MPI_SUCCESS && !self.buffers.written.empty()) {
    self.requests.attached = self.buffers.lend(call, Use::exposes, self.buffers.written);
  }
  return result;
}

/// It waits until the messages have left the buffer.
int detach_buffer(Invocation& call) {
  recorder()->buffers.give_back({std::exchange(recorder()->requests.attached, {})}, &call);
  Entry entry{call};
  entry.add({});
  for (const RecordIndex send : std::exchange(recorder()->requests.buffered, {})) entry.await(send);
  const int result = entry.run();
  entry.drop_unfinished_awaits();
  return entry.finish(result);
}

}  // namespace mpilab::tracer::handlers
