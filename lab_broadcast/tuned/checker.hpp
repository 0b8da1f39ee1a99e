#pragma once

#include <cstddef>
#include <vector>

#include "../plan.hpp"
#include "common/cost_model.hpp"

namespace mpilab {

/// Every rank's schedule, by its distance from the root.
std::vector<BroadcastSchedule> all_schedules(const BroadcastAlgorithm& algorithm, int ranks,
                                             int blocks);

/// Replays a broadcast of `bytes` round by round, and counts its cost. Throws std::logic_error
/// unless each send meets its receive, a rank sends only what it held when the round began, no
/// block reaches a rank twice, and every rank ends with every block.
Cost replay_broadcast(const std::vector<BroadcastSchedule>& schedules, std::size_t bytes);

}  // namespace mpilab
