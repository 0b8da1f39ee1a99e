// Communicators as the log names them, and the handlers of the calls that make them.
#pragma once

#include <mpi.h>

#include <vector>

#include "tracer/recorder/handles.hpp"
#include "tracer/recorder/invocation.hpp"

namespace mpilab::tracer {

enum class Topology : std::uint8_t { none, grid, graph, distributed_graph };

struct Communicator {
  std::uint64_t id = world_id;  ///< The same on all members.
  /// The ranks in MPI_COMM_WORLD that its own stand for. Of an intercommunicator, the other group.
  std::vector<int> peers;
  int rank = 0;
  int size = 0;  ///< Of this rank's own group.
  bool is_inter = false;
  Topology topology = Topology::none;
  std::uint64_t children = 0;  ///< How many communicators have been made from it.

  [[nodiscard]] std::int32_t to_world(int peer) const;
};

/// A record that is yet to be written, and what is needed to complete it.
struct Operation {
  Record record;
  const Communicator* communicator = nullptr;
};

/// An operation in the log.
struct Started {
  RecordIndex index = 0;
  const Communicator* communicator = nullptr;
};

struct Envelope {
  int& peer;  ///< The argument itself, so that a wildcard can be steered.
  int tag;
  MPI_Comm comm;
};

std::vector<int> world_ranks_of(MPI_Group group);
/// MPI_COMM_WORLD and MPI_COMM_SELF. Returns the record of joining the second.
Operation add_first_communicators();
/// The next thing that all members make from `parent`, with the same ranks.
Communicator& add_copy(Communicator& parent);
/// The record that tells the analyser of this rank's membership.
Operation joining(const Communicator& communicator);
/// A collective call that moves none of the program's data. All ranks must give what is `agreed`.
Operation meeting(const Communicator* communicator, std::int32_t agreed = any);

namespace handlers {

int duplicate(Invocation& call, MPI_Comm parent, const MPI_Comm* made);
int derive(Invocation& call, MPI_Comm parent, const MPI_Comm* made, Topology topology,
           std::int32_t agreed = any);
int make_grid(Invocation& call, MPI_Comm parent, int dimensions, const int* lengths,
              const int* periodic, const MPI_Comm* made);
int split(Invocation& call, MPI_Comm parent, int colour, const MPI_Comm* made);
/// With a `remote` group, it makes an intercommunicator.
int derive_within(Invocation& call, MPI_Comm parent, MPI_Group group, const MPI_Comm* made,
                  MPI_Group remote = MPI_GROUP_NULL);
int connect_groups(Invocation& call, MPI_Comm own, int leader, Envelope other_leader,
                   const MPI_Comm* made);

}  // namespace handlers
}  // namespace mpilab::tracer
