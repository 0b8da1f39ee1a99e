#pragma once

// The broadcast as a library: link mpilab::broadcast. See docs/collectives.md.

#include <mpi.h>

#include <cstddef>
#include <string>

#include "common/cost_model.hpp"
#include "common/private_comm.hpp"

namespace mpilab {

/// Every rank must give the same options.
struct BroadcastOptions {
  int root = 0;
  std::string algorithm = "optimal";  // or binomial, chain, binary-tree or scatter-allgather
  int blocks = 0;                     // 0 picks the best number under `model`
  CostModel model = {};
};

/// Broadcasts on a duplicate of a communicator, so its messages never meet the caller's.
/// Making one is collective.
class Broadcaster {
 public:
  explicit Broadcaster(MPI_Comm comm) : comm_(comm) {}

  /// Copies the root's `bytes` bytes at `data` to every rank, as MPI_Bcast does. Throws
  /// std::invalid_argument, before any message is sent, for options that make no sense.
  void broadcast(void* data, std::size_t bytes, const BroadcastOptions& options = {}) const;

 private:
  PrivateComm comm_;
};

}  // namespace mpilab
