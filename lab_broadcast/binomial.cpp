// A binomial tree broadcasts one block to P ranks in q rounds, where q is log2 P rounded up.
//
//   1. At first only rank 0 holds the block.
//   2. When h ranks hold it, they are ranks 0 to h - 1. Each of them sends it to the rank that is h
//      ahead of it, so the number of holders doubles in every round.
//
// The root sends in every round, so the next block cannot start until this one has finished.
// N blocks therefore take q N rounds, and (P - 1) N messages.
// It cannot deadlock, because a rank receives a block in an earlier round than it sends it.

#include "step.hpp"

namespace mpilab {

// BEGIN SOLUTION 2: Rewrite these two functions as a binomial tree, in which every rank that holds
//   a block helps to spread it. As they stand, the root sends every message itself.
// UNTIL THEN: int binomial_rounds(int ranks, int blocks) { return (ranks - 1) * blocks; }
// UNTIL THEN: BroadcastStep binomial_step(int ranks, int rank, int /* blocks */, int round) {
// UNTIL THEN:   const int block = round / (ranks - 1);
// UNTIL THEN:   const int receiver = round % (ranks - 1) + 1;
// UNTIL THEN:   BroadcastStep step;
// UNTIL THEN:   step.send = step.receive = block;
// UNTIL THEN:   if (rank == 0) step.to = receiver;
// UNTIL THEN:   if (rank == receiver) step.from = 0;
// UNTIL THEN:   return step;
// UNTIL THEN: }
int binomial_rounds(int ranks, int blocks) {
  int doublings = 0;
  for (int holders = 1; holders < ranks; holders *= 2) ++doublings;
  return doublings * blocks;
}

BroadcastStep binomial_step(int ranks, int rank, int /* blocks */, int round) {
  const int rounds_per_block = binomial_rounds(ranks, 1);
  const int holders = 1 << (round % rounds_per_block);
  BroadcastStep step;
  step.send = step.receive = round / rounds_per_block;
  if (rank < holders && rank + holders < ranks) step.to = rank + holders;
  if (rank >= holders && rank - holders < holders) step.from = rank - holders;
  return step;
}
// END SOLUTION

}  // namespace mpilab
