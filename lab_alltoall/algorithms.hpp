#pragma once

#include <functional>
#include <vector>

#include "factor.hpp"
#include "ring_schedule.hpp"
#include "schedule.hpp"

namespace mpilab {

// These forward blocks through other ranks, as ring_schedule does.
AlltoallSchedule torus_schedule(const Exchange& exchange, int side);
AlltoallSchedule bruck_schedule(const Exchange& exchange);

/// The step in which a block goes straight from `source` to another rank, `dest`.
using Phases = std::function<int(int source, int dest)>;

AlltoallSchedule direct_schedule(const Exchange& exchange, const Phases& phase_of);

Phases pairwise_phases(int ranks);
Phases mesh_shift_phases(const std::vector<int>& sides);
/// Every side must be a multiple of 4, or 1.
Phases mesh_optimal_phases(const std::vector<int>& sides);
/// The result refers to both factors, which must outlive it.
Phases product_phases(const Factor& first, const Factor& second);

}  // namespace mpilab
