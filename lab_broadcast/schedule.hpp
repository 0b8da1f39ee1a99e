#pragma once

// A broadcast schedule says what one rank does in each round. It knows nothing of MPI.
// In a round a rank sends at most one message and receives at most one.

#include <functional>

#include "common/partition.hpp"
#include "step.hpp"

namespace mpilab {

/// Consecutive blocks that go to a peer, or come from one, in one message.
struct BlockMessage {
  int peer = nobody;
  Range blocks;
};

struct BroadcastRound {
  BlockMessage send;
  BlockMessage receive;
};

/// One rank's part in a broadcast. Ranks are counted from the root, which is therefore 0.
struct BroadcastSchedule {
  int blocks = 1;
  int rounds = 0;
  std::function<BroadcastRound(int round)> at;
};

BroadcastSchedule optimal_schedule(int ranks, int rank, int blocks);
BroadcastSchedule binomial_schedule(int ranks, int rank, int blocks);
BroadcastSchedule chain_schedule(int ranks, int rank, int blocks);
BroadcastSchedule binary_tree_schedule(int ranks, int rank, int blocks);
BroadcastSchedule scatter_allgather_schedule(int ranks, int rank, int blocks);

/// The message that carries `block`, or none if there is no such block.
inline BlockMessage one_block(int peer, int block, int blocks) {
  if (block < 0 || block >= blocks) return {};
  return {peer, {static_cast<std::size_t>(block), static_cast<std::size_t>(block) + 1}};
}

/// The bytes of a run of blocks, when `bytes` are cut evenly into `blocks`.
inline Range bytes_of(Range run, std::size_t bytes, int blocks) {
  return {even_part(bytes, blocks, run.begin).begin, even_part(bytes, blocks, run.end - 1).end};
}

}  // namespace mpilab
