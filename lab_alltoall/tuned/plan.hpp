#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "../schedule.hpp"
#include "topology.hpp"

namespace mpilab {

/// Makes the schedule of any one rank.
using Plan = std::function<AlltoallSchedule(int rank)>;

/// The algorithms that have a schedule for `shape`. The first is the one made for it.
std::vector<std::string> algorithms_for(Shape shape);

/// `algorithm` is one of algorithms_for the topology, which must outlive the plan.
Plan plan_alltoall(const Topology& topology, const std::string& algorithm, std::size_t block);

}  // namespace mpilab
