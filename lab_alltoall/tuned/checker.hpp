#pragma once

#include <cstddef>
#include <vector>

#include "common/cost_model.hpp"
#include "plan.hpp"

namespace mpilab {

struct Transfer {
  int step;
  int source;
  int dest;
  Way way;
  std::size_t bytes;
};

/// Every message of a plan, by step and then by source.
std::vector<Transfer> all_transfers(const Plan& plan, int ranks);

/// What the messages do to the network. Each "most" is within any one step.
struct Traffic {
  Cost cost;
  std::size_t longest_route = 0;
  int most_on_a_link = 0;
  int most_at_a_port = 0;  // sent by one node, or received by one
};

/// Walks each message along its route.
Traffic measure_traffic(const Topology& topology, const std::vector<Transfer>& transfers);

/// Replays a plan byte by byte. Throws std::logic_error unless each send meets a receive in its
/// step, no message overwrites one in flight, and every output ends as MPI_Alltoall's would.
void replay_alltoall(const Plan& plan, int ranks, std::size_t block);

}  // namespace mpilab
