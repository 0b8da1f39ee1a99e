// Bruck's all-to-all takes only ceil(log2 p) steps, but it forwards each block several times.
//
//   1. Number each block by its distance, the ranks that it has to move up.
//   2. In step k, pack the blocks whose distance has bit k set, and send them 2^k ranks up.
//      Those that arrive take their places.
//
// The block of distance d is kept in the output at rank - d, where its last holder needs it.
// There are p ceil(log2 p) messages, of about p / 2 blocks each.
// It cannot deadlock, because every rank posts its receive and its send before it waits.

#include <utility>

#include "algorithms.hpp"

namespace mpilab {

AlltoallSchedule bruck_schedule(const Exchange& exchange) {
  const auto ahead = [&](int distance) {
    return (exchange.rank + distance + exchange.ranks) % exchange.ranks;
  };
  const auto [ranks, rank, block] = exchange;
  const std::size_t leaving = exchange.scratch();
  const std::size_t arriving = leaving + ranks / 2 * block;
  AlltoallSchedule schedule{arriving + ranks / 2 * block, {}};

  Step step;
  for (int distance = 0; distance < ranks; ++distance) {
    step.copies.push_back(
        {exchange.input(ahead(distance)), exchange.output(ahead(-distance)), block});
  }
  for (int bit = 1; bit < ranks; bit *= 2) {
    Step next{step.number + 1, {}, {}, {}};
    std::size_t length = 0;
    for (int distance = bit; distance < ranks; ++distance) {
      if ((distance & bit) == 0) continue;
      const std::size_t place = exchange.output(ahead(-distance));
      step.copies.push_back({place, leaving + length, block});
      next.copies.push_back({arriving + length, place, block});
      length += block;
    }
    step.sends.push_back({ahead(bit), leaving, length});
    step.receives.push_back({ahead(-bit), arriving, length});
    schedule.steps.push_back(std::exchange(step, next));
  }
  schedule.steps.push_back(step);
  return schedule;
}

}  // namespace mpilab
