#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "common/cost_model.hpp"
#include "schedule.hpp"

namespace mpilab {

constexpr int max_broadcast_blocks = 1 << 20;

struct BroadcastAlgorithm {
  std::string_view name;
  BroadcastSchedule (*schedule)(int ranks, int rank, int blocks);
  bool pipelined = true;  // each message is one block, and each block adds the same rounds
};

inline constexpr std::array<BroadcastAlgorithm, 5> broadcast_algorithms{{
    {"optimal", optimal_schedule},
    {"binomial", binomial_schedule},
    {"chain", chain_schedule},
    {"binary-tree", binary_tree_schedule},
    {"scatter-allgather", scatter_allgather_schedule, false},
}};

/// Throws std::invalid_argument for a name that is not in broadcast_algorithms.
const BroadcastAlgorithm& broadcast_algorithm(std::string_view name);

/// The number of blocks with which `algorithm` is fastest under `model`.
int best_blocks(const BroadcastAlgorithm& algorithm, int ranks, std::size_t bytes,
                const CostModel& model);

/// The least that a broadcast costs if it sends `blocks` blocks, one to a message.
Cost broadcast_bound(int ranks, std::size_t bytes, int blocks);

/// The least time that a broadcast takes with any number of blocks.
double least_broadcast_seconds(int ranks, std::size_t bytes, const CostModel& model);

}  // namespace mpilab
