#pragma once

#include <vector>

namespace mpilab {

constexpr int nobody = -1;

// What one rank does in one round. Here ranks are counted from the root, so the root is rank 0.
struct BroadcastStep {
  int to = nobody;    // the rank that it sends to
  int send = 0;       // the block that it sends
  int from = nobody;  // the rank that it receives from
  int receive = 0;    // the block that it receives
};

// A schedule is two functions. One says how many rounds the broadcast takes. The other says what
// `rank` does in `round`. Rounds and blocks are counted from 0.
int binomial_rounds(int ranks, int blocks);
BroadcastStep binomial_step(int ranks, int rank, int blocks, int round);
int chain_rounds(int ranks, int blocks);
BroadcastStep chain_step(int ranks, int rank, int blocks, int round);
int optimal_rounds(int ranks, int blocks);
BroadcastStep optimal_step(int ranks, int rank, int blocks, int round);

// BEGIN SOLUTION 4: helpers

// The optimal schedule repeats one cycle of steps, with later blocks each time.
std::vector<BroadcastStep> optimal_cycle(int ranks, int rank);
BroadcastStep step_from_cycle(const std::vector<BroadcastStep>& cycle, int blocks, int round);
// END SOLUTION

}  // namespace mpilab
