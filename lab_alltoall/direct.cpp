// In a direct all-to-all, every block goes straight to its destination, in a message of its own.
//
//   1. Copy the block that stays here.
//   2. Send and receive each of the others in the phase that is given for its two ranks.
//
// Only the phases differ between pairwise exchange, below, and the mesh and product schedules.
// There are p (p - 1) messages.
// It cannot deadlock, because both ends give a message the same phase, and take phases in order.

#include <bit>
#include <map>
#include <utility>

#include "algorithms.hpp"

namespace mpilab {

AlltoallSchedule direct_schedule(const Exchange& exchange, const Phases& phase_of) {
  const auto [ranks, rank, block] = exchange;
  std::map<int, Step> steps;
  steps[0].copies.push_back({exchange.input(rank), exchange.output(rank), block});
  for (int peer = 0; peer < ranks; ++peer) {
    if (peer == rank) continue;
    steps[phase_of(rank, peer)].sends.push_back({peer, exchange.input(peer), block});
    steps[phase_of(peer, rank)].receives.push_back({peer, exchange.output(peer), block});
  }

  AlltoallSchedule schedule{exchange.scratch(), {}};
  for (auto& [number, step] : steps) {
    step.number = number;
    schedule.steps.push_back(std::move(step));
  }
  return schedule;
}

/// These p - 1 phases ignore the network. Ranks swap in pairs if p is a power of two. Otherwise
/// phase k sends k + 1 ranks up.
Phases pairwise_phases(int ranks) {
  const bool in_pairs = std::has_single_bit(static_cast<unsigned>(ranks));
  return [=](int source, int dest) {
    return (in_pairs ? source ^ dest : (dest - source + ranks) % ranks) - 1;
  };
}

}  // namespace mpilab
