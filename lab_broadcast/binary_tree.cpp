// This pipelines N blocks down a binary tree, where the children of rank r are 2r + 1 and 2r + 2.
//
//   1. In the round after a block comes, a rank sends it to its first child.
//   2. In the next round it sends it to its second child, while it receives another block.
//
// So a block leaves the root every second round, and there are about 2N + 2 log2 P rounds in all.
// There are (P - 1) N messages.
// It cannot deadlock, because messages only go down the tree, and the leaves only receive.

#include <algorithm>
#include <bit>

#include "schedule.hpp"

namespace mpilab {
namespace {

int parent_of(int rank) { return (rank - 1) / 2; }

/// The round in which block 0 reaches `rank`. After the first, the bits of rank + 1 spell its path
/// from the root: 0 for a first child, which takes one round, and 1 for a second, which takes two.
int first_round(int rank) {
  const auto path = static_cast<unsigned>(rank + 1);
  return static_cast<int>(std::bit_width(path)) + std::popcount(path) - 3;
}

}  // namespace

BroadcastSchedule binary_tree_schedule(int ranks, int rank, int blocks) {
  const int rounds_per_block = std::min(2, ranks - 1);
  int last_reached = -1;
  for (int other = 1; other < ranks; ++other) {
    last_reached = std::max(last_reached, first_round(other));
  }

  const auto at = [=](int round) {
    // The message, if any, between `child` and its parent in this round.
    const auto message = [&](int child, int peer) {
      const int since = round - first_round(child);
      if (child >= ranks || since % rounds_per_block != 0) return BlockMessage{};
      return one_block(peer, since / rounds_per_block, blocks);
    };
    BroadcastRound mine;
    mine.send = message(2 * rank + 1, 2 * rank + 1);
    if (mine.send.peer == nobody) mine.send = message(2 * rank + 2, 2 * rank + 2);
    if (rank > 0) mine.receive = message(rank, parent_of(rank));
    return mine;
  };
  return {blocks, last_reached + 1 + rounds_per_block * (blocks - 1), at};
}

}  // namespace mpilab
