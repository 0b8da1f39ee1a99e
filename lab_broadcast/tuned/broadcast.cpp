#include "../broadcast.hpp"

#include <stdexcept>
#include <string>

#include "../plan.hpp"
#include "execute.hpp"

namespace mpilab {

void Broadcaster::broadcast(void* data, std::size_t bytes, const BroadcastOptions& options) const {
  const MPI_Comm comm = comm_.get();
  const int ranks = size_of(comm);
  if (options.root < 0 || options.root >= ranks) {
    throw std::invalid_argument("the root must be from 0 to " + std::to_string(ranks - 1));
  }
  if (options.blocks < 0 || options.blocks > max_broadcast_blocks) {
    throw std::invalid_argument("blocks must be from 0 to " + std::to_string(max_broadcast_blocks));
  }
  const BroadcastAlgorithm& algorithm = broadcast_algorithm(options.algorithm);
  const int blocks =
      options.blocks > 0 ? options.blocks : best_blocks(algorithm, ranks, bytes, options.model);
  const auto schedule = algorithm.schedule(ranks, rank_from_root(comm, options.root), blocks);
  execute_broadcast(comm, schedule, options.root, data, bytes);
}

}  // namespace mpilab
