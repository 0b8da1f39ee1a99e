// This scatters N blocks and then collects them round a ring. It takes q + P - 1 rounds, where q is
// log2 P rounded up. Each rank has an even share of the blocks, which is one block when N = P.
//
//   1. Scatter down a binomial tree. A rank gets the shares of its whole subtree in one message.
//   2. In each of P - 1 rounds, every rank passes one share to the next: first its own, then the
//      one it was just passed. A share that the next rank kept from step 1 is not sent again.
//
// There are P - 1 messages in the scatter, and at most (P - 1)^2 in the ring.
// It cannot deadlock, because the ring's receives are posted before its sends are waited for.

#include <algorithm>
#include <bit>

#include "schedule.hpp"

namespace mpilab {

BroadcastSchedule scatter_allgather_schedule(int ranks, int rank, int blocks) {
  const int depth = std::bit_width(static_cast<unsigned>(ranks - 1));
  // The subtree of r is the ranks from r on, as many as its lowest set bit.
  const auto subtree_end = [=](int r) { return r == 0 ? ranks : std::min(ranks, r + (r & -r)); };
  const auto shares = [=](int peer, int first, int end) {
    const Range run{even_part(blocks, ranks, first).begin, even_part(blocks, ranks, end - 1).end};
    return run.size() == 0 ? BlockMessage{} : BlockMessage{peer, run};
  };

  const auto scatter = [=](int round) {
    const int distance = 1 << (depth - 1 - round);
    const int child = rank + distance;
    BroadcastRound mine;
    if (rank % (2 * distance) == 0 && child < ranks) {
      mine.send = shares(child, child, subtree_end(child));
    } else if (rank % (2 * distance) == distance) {
      mine.receive = shares(rank - distance, rank, subtree_end(rank));
    }
    return mine;
  };

  const auto ring = [=](int round) {
    const auto message = [&](int receiver, int peer) {
      const int owner = (receiver - 1 - round + ranks) % ranks;
      const bool kept = receiver <= owner && owner < subtree_end(receiver);
      return kept ? BlockMessage{} : shares(peer, owner, owner + 1);
    };
    const int next = (rank + 1) % ranks;
    return BroadcastRound{message(next, next), message(rank, (rank - 1 + ranks) % ranks)};
  };

  const auto at = [=](int round) { return round < depth ? scatter(round) : ring(round - depth); };
  return {blocks, depth + ranks - 1, at};
}

}  // namespace mpilab
