// A pipeline passes N blocks along the chain of ranks 0, 1, ..., P - 1, in N + P - 2 rounds.
//
//   1. The root sends one new block to rank 1 in each round.
//   2. Every other rank sends a block on in the round after it came. In that same round it receives
//      the next block.
//
// There are (P - 1) N messages.
// It cannot deadlock, because the last rank only receives. That frees the one before it, and so on.

#include "step.hpp"

namespace mpilab {

// BEGIN SOLUTION 3: Rewrite these two functions as a pipeline along the ranks 0, 1, 2 and so on. A
//   rank sends one block to the next rank while it receives another from the rank before it.
// UNTIL THEN: int chain_rounds(int ranks, int blocks) { return binomial_rounds(ranks, blocks); }
// UNTIL THEN: BroadcastStep chain_step(int ranks, int rank, int blocks, int round) {
// UNTIL THEN:   return binomial_step(ranks, rank, blocks, round);
// UNTIL THEN: }
int chain_rounds(int ranks, int blocks) { return ranks == 1 ? 0 : blocks + ranks - 2; }

BroadcastStep chain_step(int ranks, int rank, int blocks, int round) {
  BroadcastStep step;
  step.send = round - rank;
  step.receive = step.send + 1;
  // While the pipeline fills and while it empties, one of these blocks does not exist.
  if (rank + 1 < ranks && step.send >= 0 && step.send < blocks) step.to = rank + 1;
  if (rank > 0 && step.receive >= 0 && step.receive < blocks) step.from = rank - 1;
  return step;
}
// END SOLUTION

}  // namespace mpilab
