// What wrappers/calls.txt may name. Each handler makes the real call, and returns its result.
#pragma once

#include <mpi.h>

#include <span>

#include "tracer/recorder/collectives.hpp"
#include "tracer/recorder/errors.hpp"
#include "tracer/recorder/recorder.hpp"

namespace mpilab::tracer::handlers {

// lifecycle.cpp
int initialise(Invocation& call, int required, const int* provided);
int finalize(Invocation& call);
int abort_job(Invocation& call, int code);
int set_attribute(Invocation& call, MPI_Comm comm, int key);

// point_to_point.cpp. A mode is some bits of a record's flags.
bool sync_sends();
/// Stands in for a poll, and lets MPI make progress as that would.
int find_nothing(int* found);
unsigned standard_mode();
int send(Invocation& call, const Data& data, const Envelope& to, unsigned mode);
int receive(Invocation& call, const Data& data, const Envelope& from);
int exchange(Invocation& call, const Data& out, const Envelope& to, const Data& in,
             const Envelope& from);
int replace(Invocation& call, const Data& data, const Envelope& to, const Envelope& from);
int probe(Invocation& call, const Envelope& from, const MPI_Message* message);
int poll_message(Invocation& call, const Envelope& from, int* found, const MPI_Message* message);
int receive_probed(Invocation& call, const Data& data, const MPI_Message* message);
int in_parts(Invocation& call, Role role, const Data& data, const Envelope& with);
int attach_buffer(Invocation& call, const Data& memory);
int detach_buffer(Invocation& call);

// completion.cpp. Only a test has `done`.
inline std::span<MPI_Request> requests_of(int count, MPI_Request* requests) {
  return {requests, requests == nullptr || count < 0 ? 0 : static_cast<std::size_t>(count)};
}
int start(Invocation& call, std::span<MPI_Request> requests);
int complete_all(Invocation& call, std::span<MPI_Request> requests, int* done);
int complete_any(Invocation& call, std::span<MPI_Request> requests, const int* index,
                 const int* done);
int complete_some(Invocation& call, std::span<MPI_Request> requests, const int* count,
                  const int* indices);
int peek(Invocation& call, MPI_Request request, const int* done);
int cancel(Invocation& call, const MPI_Request* request);
int free_request(Invocation& call, const MPI_Request* request);

// files.cpp
int open_file(Invocation& call, MPI_Comm comm, int mode, const MPI_File* file);
int close_file(Invocation& call, const MPI_File* file);
int with_all(Invocation& call, MPI_File file, const Data& read, const Data& written);
int alone(Invocation& call, const Data& read, const Data& written);
int free_memory(Invocation& call, const void* base);
/// What it makes is unknown too, and a rank that waits on that counts as live.
int unknown(Invocation& call);

}  // namespace mpilab::tracer::handlers

namespace mpilab::tracer {

/// Makes this rank's log in the folder that the launcher names. False if there is to be none.
bool open_log(int rank);

}  // namespace mpilab::tracer
