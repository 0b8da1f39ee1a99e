#include "plan.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>
#include <string>

namespace mpilab {
namespace {

int ceil_log2(int ranks) { return std::bit_width(static_cast<unsigned>(ranks - 1)); }

}  // namespace

const BroadcastAlgorithm& broadcast_algorithm(std::string_view name) {
  for (const BroadcastAlgorithm& algorithm : broadcast_algorithms) {
    if (algorithm.name == name) return algorithm;
  }
  throw std::invalid_argument("there is no broadcast algorithm called " + std::string(name));
}

int best_blocks(const BroadcastAlgorithm& algorithm, int ranks, std::size_t bytes,
                const CostModel& model) {
  const int most = static_cast<int>(std::clamp<std::size_t>(bytes, 1, max_broadcast_blocks));
  if (!algorithm.pipelined) return std::min(ranks, most);

  // A pipeline takes fill + stride N rounds, each of alpha + beta m / N seconds. One block more
  // helps for as long as N (N + 1) stride alpha < fill beta m.
  const int one_block_rounds = algorithm.schedule(ranks, 0, 1).rounds;
  const int stride = algorithm.schedule(ranks, 0, 2).rounds - one_block_rounds;
  const int fill = one_block_rounds - stride;
  const double saving = fill * model.beta * static_cast<double>(bytes);
  int blocks = 1;
  while (blocks < most && blocks * (blocks + 1.0) * stride * model.alpha < saving) ++blocks;
  return blocks;
}

Cost broadcast_bound(int ranks, std::size_t bytes, int blocks) {
  if (ranks == 1) return {};
  // The last block cannot leave the root before round N, and its holders at most double in a round.
  const auto count = static_cast<std::uint64_t>(blocks);
  return {ceil_log2(ranks) - 1 + count, (ranks - 1) * count, bytes};
}

double least_broadcast_seconds(int ranks, std::size_t bytes, const CostModel& model) {
  if (ranks == 1) return 0;
  const double root = std::sqrt((ceil_log2(ranks) - 1) * model.alpha) +
                      std::sqrt(model.beta * static_cast<double>(bytes));
  return root * root;
}

}  // namespace mpilab
