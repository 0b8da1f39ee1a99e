#include "plan.hpp"

#include <algorithm>

#include "../algorithms.hpp"

namespace mpilab {
namespace {

Phases phases_for(const Topology& topology, const std::string& algorithm) {
  if (algorithm == "pairwise") return pairwise_phases(topology.nodes());
  if (algorithm == "at-once") return [](int, int) { return 0; };
  if (topology.shape == Shape::product) {
    return product_phases(topology.factors[0], topology.factors[1]);
  }
  const auto suits_optimal = [](int side) { return side % 4 == 0 || side == 1; };
  if (algorithm == "phased" && std::ranges::all_of(topology.sides, suits_optimal)) {
    return mesh_optimal_phases(topology.sides);
  }
  return mesh_shift_phases(topology.sides);
}

}  // namespace

std::vector<std::string> algorithms_for(Shape shape) {
  std::vector<std::string> names{"indirect"};
  if (shape == Shape::mesh) names = {"phased", "shifts"};
  if (shape == Shape::product) names = {"phased"};
  names.insert(names.end(), {"pairwise", "bruck", "at-once"});
  return names;
}

Plan plan_alltoall(const Topology& topology, const std::string& algorithm, std::size_t block) {
  const auto exchange = [ranks = topology.nodes(), block](int rank) {
    return Exchange{ranks, rank, block};
  };
  if (algorithm == "bruck") return [=](int rank) { return bruck_schedule(exchange(rank)); };
  if (algorithm != "indirect") {
    const Phases phases = phases_for(topology, algorithm);
    return [=](int rank) { return direct_schedule(exchange(rank), phases); };
  }
  if (topology.shape == Shape::ring) return [=](int rank) { return ring_schedule(exchange(rank)); };
  return [=, side = topology.sides[0]](int rank) { return torus_schedule(exchange(rank), side); };
}

}  // namespace mpilab
