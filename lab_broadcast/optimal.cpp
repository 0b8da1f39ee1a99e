// This broadcasts N blocks to P ranks in q - 1 + N rounds, where q is log2 P rounded up. No
// schedule can take fewer. hints.md works through an example.
//
//   1. Halve P again and again, rounding up, until 1 is left. The q numbers are called skips.
//      A cycle is q rounds, called its slots. In slot k, each rank sends to the rank skip[k] ahead.
//   2. In each cycle the root sends q new blocks, one in each slot. A rank gets just one of them,
//      its base block, in that same cycle. The slot in which it does so is its home slot.
//   3. In its other slots, a rank gets the q - 1 blocks that it missed in the cycle before.
//
// There are (P - 1) N messages, because no block reaches a rank twice.
// It cannot deadlock, because the sender and the receiver work out the same block for each round.

#include <algorithm>
#include <cassert>
#include <vector>

#include "step.hpp"

namespace mpilab {

// BEGIN SOLUTION 4: Rewrite these two functions so that the broadcast takes the fewest rounds that
//   are possible. The sheet says how many that is. Think first; hints.md helps if you are stuck.
// UNTIL THEN: int optimal_rounds(int ranks, int blocks) { return chain_rounds(ranks, blocks); }
// UNTIL THEN: BroadcastStep optimal_step(int ranks, int rank, int blocks, int round) {
// UNTIL THEN:   return chain_step(ranks, rank, blocks, round);
// UNTIL THEN: }
namespace {

// A graph in which every rank is joined to the ranks at the same distances ahead is a circulant.
struct Circulant {
  int ranks;
  int slots;
  std::vector<int> skip;  // for each slot, smallest first, and then `ranks` itself
  std::vector<int> home;  // for each rank r but the root, the k with skip[k] <= r < skip[k + 1]
  std::vector<int> base;  // for each rank but the root, the block that it gets in its home slot
};

Circulant circulant_for(int ranks) {
  std::vector<int> skip{ranks};
  while (skip.front() > 1) skip.insert(skip.begin(), (skip.front() + 1) / 2);
  const int slots = static_cast<int>(skip.size()) - 1;

  std::vector<int> home(ranks);
  std::vector<int> base(ranks);
  for (int k = 0; k < slots; ++k) {
    for (int r = skip[k]; r < skip[k + 1]; ++r) {
      home[r] = k;
      // The root sends the new block k. Any other sender passes on its own base block.
      base[r] = r == skip[k] ? k : base[r - skip[k]];
    }
  }
  return {ranks, slots, skip, home, base};
}

// Returns the block that `rank` receives in `slot`. It is counted from the first block of the
// current cycle, so a block of the cycle before has a negative number.
int block_for(const Circulant& graph, int rank, int slot) {
  const auto& [ranks, slots, skip, home, base] = graph;
  if (slot == home[rank]) return base[rank];

  std::vector<bool> held(slots);
  held[base[rank]] = true;
  int best = -1;
  for (int k = 0; k <= slot; ++k) {
    if (k == home[rank]) continue;
    // The sender has heard from the ranks just behind it, so it holds their base blocks. We take
    // the latest one that we lack, and we look further back only if we hold them all.
    best = -1;
    for (int distance = skip[k]; distance < skip[k + 1] || best < 0; ++distance) {
      assert(distance < ranks);
      const int other = (rank - distance + ranks) % ranks;
      if (other != 0 && !held[base[other]]) best = std::max(best, base[other]);
    }
    held[best] = true;
  }
  return best - slots;
}

}  // namespace

std::vector<BroadcastStep> optimal_cycle(int ranks, int rank) {
  const Circulant graph = circulant_for(ranks);
  std::vector<BroadcastStep> cycle(graph.slots);
  for (int k = 0; k < graph.slots; ++k) {
    // The root holds every block already, so nothing is sent to it.
    const int ahead = (rank + graph.skip[k]) % ranks;
    if (ahead != 0) {
      cycle[k].to = ahead;
      cycle[k].send = block_for(graph, ahead, k);
    }
    if (rank != 0) {
      cycle[k].from = (rank - graph.skip[k] + ranks) % ranks;
      cycle[k].receive = block_for(graph, rank, k);
    }
  }
  return cycle;
}

BroadcastStep step_from_cycle(const std::vector<BroadcastStep>& cycle, int blocks, int round) {
  // The first cycle starts part of the way through, so that the last cycle is whole.
  const int slots = static_cast<int>(cycle.size());
  const int slot = ((round + 1 - blocks) % slots + slots) % slots;
  const int first_block = round - slot;

  // When the root has no new block left, it sends the last one again.
  BroadcastStep step = cycle[slot];
  step.send = std::min(first_block + step.send, blocks - 1);
  step.receive = std::min(first_block + step.receive, blocks - 1);
  // In the early rounds, a step may name a block before block 0. There is no such message.
  if (step.send < 0) step.to = nobody;
  if (step.receive < 0) step.from = nobody;
  return step;
}

int optimal_rounds(int ranks, int blocks) {
  return ranks == 1 ? 0 : binomial_rounds(ranks, 1) - 1 + blocks;
}

BroadcastStep optimal_step(int ranks, int rank, int blocks, int round) {
  return step_from_cycle(optimal_cycle(ranks, rank), blocks, round);
}
// END SOLUTION

}  // namespace mpilab
