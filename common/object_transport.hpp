#pragma once

// The untyped half of the object collectives. Users include common/objects.hpp.

#include <mpi.h>

#include <cstddef>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "common/partition.hpp"

namespace mpilab {

/// How a broadcast travels.
enum class Routing {
  spanning_tree,  // whole, in ceil(log2 p) rounds: best for small objects
  chain,          // in pieces, through each rank in turn: best for large ones
};

/// Names one call. All ranks must give the same label, and may use it again afterwards.
struct Label {
  std::string_view context;
  std::string_view operation;
};

/// Thrown on every rank, with the same message, when a collective cannot be done.
class CollectiveError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace transport {

/// What the ranks must agree on before any of them waits for another.
struct Call {
  std::string_view collective;
  Label label;
  int root;
  Routing routing;
  std::string_view type;
};

/// Throws CollectiveError unless every rank makes the same call, with a root that exists.
void agree(MPI_Comm comm, const Call& call);

/// Runs `step` on every rank. If it throws on any, all throw CollectiveError.
void together(MPI_Comm comm, const Label& label, const std::function<void()>& step);

/// One rank's place in a broadcast.
struct Relay {
  int parent = MPI_PROC_NULL;
  std::vector<int> children;  // in the order in which they are served
};
Relay spanning_tree_relay(int ranks, int rank, int root);
Relay chain_relay(int ranks, int rank, int root);

void broadcast(MPI_Comm comm, const Call& call, std::string& bytes,
               std::size_t max_bytes = max_bytes_per_call);

/// Every rank's bytes on the root, and nothing elsewhere.
std::vector<std::string> gather(MPI_Comm comm, const Call& call, std::string bytes,
                                std::size_t max_bytes = max_bytes_per_call);

}  // namespace transport
}  // namespace mpilab
