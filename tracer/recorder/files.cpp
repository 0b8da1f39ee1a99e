// Handlers of MPI-IO, and of other calls that only use buffers.
#include <array>

#include "tracer/recorder/handlers.hpp"

namespace mpilab::tracer::handlers {
namespace {

void add_buffers(const Invocation& call, const Data& read, const Data& written) {
  recorder()->buffers.add(call, Use::reads, read);
  recorder()->buffers.add(call, Use::writes, written);
}

}  // namespace

int open_file(Invocation& call, MPI_Comm comm, int mode, const MPI_File* file) {
  Recorder& self = *recorder();
  Communicator* parent = self.find(comm);
  Entry entry{call};
  const Started started = entry.add(meeting(parent, mode));
  const int result = entry.run();
  entry.complete(started, nullptr);
  if (parent != nullptr) {
    Communicator& channel = add_copy(*parent);
    if (result == MPI_SUCCESS) {
      self.by_handle[{Kind::file, word(*file)}] = &channel;
      self.handles.add(Kind::file, word(*file), call.origin());
      entry.add(joining(channel));
    }
  }
  return entry.finish(result);
}

int close_file(Invocation& call, const MPI_File* file) {
  const MPI_File closed = file != nullptr ? *file : MPI_FILE_NULL;
  const int result = with_all(call, closed, {}, {});
  if (result == MPI_SUCCESS) drop_handle(Kind::file, word(closed));
  return result;
}

int with_all(Invocation& call, MPI_File file, const Data& read, const Data& written) {
  add_buffers(call, read, written);
  Operation operation = meeting(recorder()->find(Kind::file, word(file)));
  operation.record.bytes = bytes_of(read) + bytes_of(written);
  operation.record.set(flag::uneven);
  return perform(call, {&operation, 1});
}

int alone(Invocation& call, const Data& read, const Data& written) {
  add_buffers(call, read, written);
  if (call.function.trace == Trace::recorded) return perform(call, std::array{Operation{}});
  recorder()->buffers.check(call);
  return call();
}

int free_memory(Invocation& call, const void* base) {
  recorder()->buffers.freed({word(base), word(base) + 1});
  return call();
}

int unknown(Invocation& call) {
  recorder()->log.header().note_blind_spot(call.function.name, call.site);
  return revive_handles(call);
}

}  // namespace mpilab::tracer::handlers
