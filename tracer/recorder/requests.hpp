// The requests that are pending, and the persistent ones.
#pragma once

#include <mpi.h>

#include <array>
#include <deque>
#include <map>
#include <span>
#include <unordered_map>
#include <vector>

#include "tracer/recorder/buffers.hpp"
#include "tracer/recorder/communicators.hpp"

namespace mpilab::tracer {

/// A request that has not completed. That of MPI_Isendrecv has two operations.
struct Pending {
  std::array<Started, 2> operations{};
  std::size_t count = 0;
  Origin origin{};
  Loans loans{};
  MPI_Comm barrier_comm = MPI_COMM_NULL;
  MPI_Request barrier = MPI_REQUEST_NULL;  ///< That makes a collective synchronous.
  bool seen_complete = false;              ///< By MPI_Request_get_status.

  [[nodiscard]] std::span<const Started> started() const { return {operations.data(), count}; }
};

/// A persistent request. It enters the log each time that it is started.
struct Prepared {
  Operation operation;
  Origin origin;
  Footprint read;
  Footprint written;
  bool was_started = false;
  bool was_noted = false;  ///< As never started.
};

class Requests {
 public:
  /// MPI may give every send that completed at once the same handle, so the address of the
  /// program's variable tells them apart.
  using PendingMap = std::multimap<std::pair<Word, Word>, Pending>;

  /// A request while a wait or test looks at it, and the first record that says so.
  struct Awaited {
    PendingMap::node_type request;
    RecordIndex index = 0;
  };

  /// The current call has started a request, with its buffers.
  Pending& track(const Invocation& call, Pending started, const MPI_Request* request);
  void prepare(const Invocation& call, Operation operation);
  /// The request that was last stored in this variable, or else the oldest with its handle.
  PendingMap::iterator find(const MPI_Request& request);
  Prepared* find_prepared(MPI_Request request);

  /// The program has given up a request that it never saw complete.
  void abandon(const Invocation& call, const Pending& request);
  /// Called at MPI_Finalize, when nothing more can be learnt of them.
  void note_leftovers() const;

  /// Open MPI crashes if one is still under way when its communicator is freed. 0 stands for all.
  void finish_barriers(Word comm);

  PendingMap pending;
  std::multimap<Word, MPI_Request>
      barriers;  ///< Whose collectives have completed, by communicator.
  std::unordered_map<Word, Prepared> prepared;
  std::unordered_map<Word, RecordIndex> probed;  ///< The receive of each MPI_Message.
  std::deque<RecordIndex> buffered;              ///< The latest sends in the attached buffer.
  std::optional<LoanKey> attached;

  RecordIndex heard_at = 0;      ///< The last call that heard from another rank.
  Pending* latest = nullptr;     ///< Of the current call.
  std::vector<Awaited> awaited;  ///< Scratch space of the waits and tests.

 private:
  struct Abandoned {
    Origin started;
    RecordIndex at = 0;
    bool receives = false;
  };
  struct Variable {
    Word address = 0;
    RecordIndex index = 0;
  };

  std::map<std::uint64_t, Abandoned> abandoned_;  ///< The last of each line.
  std::array<Variable, 64> variables_{};          ///< Where recent requests were stored.
  std::map<std::uint64_t, std::pair<RecordIndex, Origin>>
      overwritten_;  ///< The first of each line.
};

}  // namespace mpilab::tracer
