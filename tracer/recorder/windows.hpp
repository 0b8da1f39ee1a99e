// One-sided communication: each window's epochs, and the handlers of its calls.
#pragma once

#include <mpi.h>

#include <map>
#include <optional>
#include <vector>

#include "tracer/recorder/buffers.hpp"
#include "tracer/recorder/communicators.hpp"

namespace mpilab::tracer {

struct Window {
  struct Lock {
    Epoch epoch = Epoch::none;
    Origin origin;
    RecordIndex index = 0;
  };
  /// The ranks of MPI_Win_start or MPI_Win_post.
  struct Group {
    Origin origin;
    std::vector<int> world_ranks;
    std::vector<RecordIndex> awaited;
  };
  /// An access that has not been completed.
  struct Open {
    Origin origin;
    Loans loans;
  };

  /// In which it may access a rank of MPI_COMM_WORLD.
  [[nodiscard]] Epoch epoch_for(int target) const;

  const Communicator* communicator = nullptr;
  Range memory;
  std::optional<LoanKey> exposed;
  bool fenced = false;
  std::map<int, Lock> locks;  ///< By target. That of MPI_Win_lock_all is `any`.
  std::optional<Group> accessing;
  std::optional<Group> exposing;
  std::multimap<int, Open> open;  ///< By target.
};

class Windows {
 public:
  Window* find(Word handle);
  /// The program's own code has touched these bytes.
  void touched(Range range, bool writes, std::uint64_t site);
  /// The records of what it has done so to a window since the last call.
  std::vector<Operation> take_local_accesses() { return std::exchange(local_accesses_, {}); }
  void note_unfinished(const Invocation& call) const;

  std::map<Word, Window> all;
  bool synced = false;  ///< It has called MPI_Win_sync, and so may wait on a flag in memory.

 private:
  std::vector<Operation> local_accesses_;
  std::size_t local_records_ = 0;
};

namespace handlers {

struct Target {
  int rank;
  std::int64_t displacement;
  std::int64_t count;
  MPI_Datatype type;
  MPI_Win window;
};

/// Without one, a call is about all ranks.
using Rank = std::optional<int>;

int create_window(Invocation& call, const Data& memory, std::int64_t unit, MPI_Comm comm,
                  const MPI_Win* made);
int allocate_window(Invocation& call, std::int64_t bytes, std::int64_t unit, MPI_Comm comm,
                    const void* base, const MPI_Win* made);
int free_window(Invocation& call, const MPI_Win* handle);
int fence(Invocation& call, int assertions, MPI_Win handle);
int expose_to(Invocation& call, MPI_Group group, MPI_Win handle);
int end_exposure(Invocation& call, const int* done, MPI_Win handle);
int start_access(Invocation& call, MPI_Group group, MPI_Win handle);
int end_access(Invocation& call, MPI_Win handle);
int lock(Invocation& call, int type, Rank rank, int assertions, MPI_Win handle);
int unlock(Invocation& call, Rank rank, MPI_Win handle);
int flush(Invocation& call, Rank rank, MPI_Win handle);
int sync_window(Invocation& call);
int access(Invocation& call, const Data& given, const Data& fetched, const Target& target,
           MPI_Op op = MPI_OP_NULL);

}  // namespace handlers
}  // namespace mpilab::tracer
