// One rank's recorder, and the Entry through which each handler writes to it.
#pragma once

#include <mpi.h>

#include <atomic>
#include <bit>
#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <thread>
#include <unordered_map>
#include <utility>
#include <vector>

#include "tracer/log_format.hpp"
#include "tracer/recorder/buffers.hpp"
#include "tracer/recorder/communicators.hpp"
#include "tracer/recorder/glimpses.hpp"
#include "tracer/recorder/handles.hpp"
#include "tracer/recorder/host.hpp"
#include "tracer/recorder/log_writer.hpp"
#include "tracer/recorder/requests.hpp"
#include "tracer/recorder/steering.hpp"
#include "tracer/recorder/windows.hpp"

namespace mpilab::tracer {

struct Recorder {
  Recorder(const std::string& folder, int world_rank, std::size_t limit_bytes)
      : log{folder, world_rank, limit_bytes}, rank{world_rank} {}

  /// Null for one that the tracer did not see made.
  Communicator* find(Kind kind, Word handle);
  Communicator* find(MPI_Comm handle) { return find(Kind::communicator, word(handle)); }
  [[nodiscard]] Pulse& pulse() const { return log.header().pulse; }
  [[nodiscard]] bool is_own_thread() const {
    return (pulse().marks & mark::threaded) == 0 || thread == std::this_thread::get_id();
  }

  LogWriter log;
  int rank;
  std::thread::id thread = std::this_thread::get_id();
  bool shared_by_threads = false;  ///< Several threads take turns to call MPI.
  bool allows_threads = false;
  std::atomic<std::thread::id> thread_inside;
  bool sync_sends = false;
  bool sync_collectives = false;
  Steering steering;

  Invocation* current = nullptr;
  RecordIndex first_record = 0;  ///< Of the current call.
  bool asking = false;           ///< The tracer is asking MPI about a handle that may be wrong.
  std::unordered_map<const Function*, Tally*> tallies;
  std::array<MPI_Errhandler, 3> fatal_handlers{};  ///< For communicators, windows and files.

  std::deque<Communicator> communicators;  ///< Kept when freed: requests may still refer to them.
  std::map<std::pair<Kind, Word>, Communicator*> by_handle;
  std::map<std::uint64_t, std::uint64_t> meetings;  ///< How often some ranks have made one.
  std::vector<int> self_attributes;
  Datatypes datatypes;
  Buffers buffers;
  Glimpses glimpses;
  Handles handles;
  Requests requests;
  Windows windows;

  std::vector<RecordIndex> polls;  ///< The different polls since the last call that did something.
  std::size_t next_poll = 0;
  std::uint64_t last_work = 0;  ///< At the latest call.

  // Scratch space, kept to spare each call an allocation.
  std::vector<Part> parts;
  std::vector<MPI_Status> statuses;
};

inline std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  return (std::rotl(hash, 27) ^ (value + 1)) * 0x9E37'79B9'7F4A'7C15;
}

/// An operation with `peer`, which is a rank of the communicator, MPI_ANY_SOURCE or MPI_PROC_NULL.
Operation describe(Role role, const Communicator* communicator, int peer, int tag);
/// What stands for the signal that a call sends to a rank of MPI_COMM_WORLD, or waits for.
Operation signal(Role role, std::uint64_t channel, int world_rank, int tag);

/// The records of the current call, from construction until finish().
class Entry {
 public:
  explicit Entry(Invocation& call);

  Started add(const Operation& operation);
  void await(RecordIndex started) { add({.record = {.link = started, .role = Role::await}}); }
  void complete(const Started& started, const MPI_Status* status);

  /// Shows the call to the analyser. Comes before anything that may block.
  void publish();
  /// Publishes, and makes the real call.
  int run();
  /// Both return `result`. A poll changed nothing, so it is folded into an earlier equal one.
  int finish(int result);
  int finish_poll(int result);
  [[nodiscard]] bool was_folded() const { return log_.size() == first_; }

  /// Forgets the requests that MPI_Waitany and its kin looked at but did not complete.
  void drop_unfinished_awaits();

 private:
  void ensure_record();
  void stamp_end(Record& record) const;
  [[nodiscard]] bool repeats(RecordIndex earlier) const;

  Invocation& call_;
  Recorder& recorder_;
  LogWriter& log_;
  RecordIndex first_;
  Record blank_;
  std::uint64_t work_before_ = 0;  ///< Since the previous call.
};

/// Makes a call whose buffers are known: blocking, non-blocking or persistent, as it may be.
int perform(Invocation& call, std::span<const Operation> operations);
/// The status resolves wildcards, so the tracer needs one even when the program does not.
MPI_Status* statuses_for(Invocation& call, std::size_t count);

}  // namespace mpilab::tracer
