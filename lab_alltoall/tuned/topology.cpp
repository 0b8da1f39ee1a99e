#include "topology.hpp"

#include <algorithm>
#include <functional>
#include <ranges>
#include <string_view>

#include "common/command/command_line.hpp"
#include "common/command/errors.hpp"

namespace mpilab {
namespace {

UsageError malformed(const std::string& text) {
  return UsageError(
      "--topology must be ring:P, torus:NxN, mesh:A, mesh:AxB, mesh:AxBxC or "
      "product:G1.txt,G2.txt, with sizes from 1, not '{}'",
      text);
}

std::vector<int> parse_sides(std::string_view sizes, const std::string& text) {
  std::vector<int> sides;
  std::int64_t room = max_topology_nodes;
  for (const auto part : std::views::split(sizes, 'x')) {
    const std::int64_t side = parse_integer(std::string_view(part)).value_or(0);
    if (side < 1) throw malformed(text);
    if (side > room) throw UsageError("{}: the limit is {} nodes", text, max_topology_nodes);
    room /= side;
    sides.push_back(static_cast<int>(side));
  }
  return sides;
}

/// The position after `from` on the way to `to`, along side number `axis`.
int next_position(const Topology& topology, std::size_t axis, int from, int to, Way way) {
  if (topology.shape == Shape::product) {
    const Factor& factor = topology.factors[axis];
    return factor.next_hop[factor.pair(from, to)];
  }
  const int side = topology.sides[axis];
  if (topology.wraps()) return (from + (way == up ? 1 : side - 1)) % side;
  return from < to ? from + 1 : from - 1;
}

}  // namespace

int Topology::nodes() const { return std::ranges::fold_left(sides, 1, std::multiplies()); }

Topology parse_topology(const std::string& text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos || colon + 1 == text.size()) throw malformed(text);
  const std::string shape = text.substr(0, colon);
  const std::string rest = text.substr(colon + 1);

  if (shape == "product") {
    const auto files = std::views::split(rest, ',') | std::ranges::to<std::vector<std::string>>();
    if (files.size() != 2 || files[0].empty() || files[1].empty()) throw malformed(text);
    return {Shape::product, {}, files, {}};
  }
  const std::vector<int> sides = parse_sides(rest, text);
  if (shape == "ring" && sides.size() == 1) return {Shape::ring, sides, {}, {}};
  if (shape == "mesh" && sides.size() <= 3) return {Shape::mesh, sides, {}, {}};
  if (shape != "torus" || sides.size() != 2) throw malformed(text);
  if (sides[0] != sides[1]) throw UsageError("{}: a torus must be square", text);
  return {Shape::torus, sides, {}, {}};
}

void read_factors(Topology& topology) {
  std::vector<Network> networks;
  for (const std::string& file : topology.files) {
    const int nodes = networks.emplace_back(read_network(file)).nodes;
    if (nodes > max_factor_nodes) {
      throw InputError("{}: the limit for a factor is {} nodes, and this has {}", file,
                       max_factor_nodes, nodes);
    }
    topology.sides.push_back(nodes);
  }
  if (topology.nodes() > max_topology_nodes) {
    throw InputError("the product has {} nodes, and the limit is {}", topology.nodes(),
                     max_topology_nodes);
  }
  std::ranges::transform(networks, topology.factors.begin(), factor_from);
}

std::vector<Hop> route(const Topology& topology, int source, int dest, Way tie) {
  std::vector<Hop> path;
  int node = source;
  int stride = 1;
  for (std::size_t axis = 0; axis < topology.sides.size(); ++axis) {
    const int side = topology.sides[axis];
    const int to = dest / stride % side;
    int from = node / stride % side;
    const int ahead = (to - from + side) % side;
    Way way = up;
    if (topology.wraps() && 2 * ahead >= side) way = 2 * ahead == side ? tie : down;
    while (from != to) {
      const int next = next_position(topology, axis, from, to, way);
      path.push_back({node, node + (next - from) * stride, way});
      node = path.back().to;
      from = next;
    }
    stride *= side;
  }
  return path;
}

Cost alltoall_bound(const Topology& topology, std::size_t block) {
  const std::uint64_t nodes = topology.nodes();
  // The blocks that cross the middle of a side, in one direction, for each line along that side.
  std::uint64_t crossing = 0;
  std::uint64_t diameter = 0;
  for (std::size_t axis = 0; axis < topology.sides.size(); ++axis) {
    const std::uint64_t side = topology.sides[axis];
    const std::uint64_t on_one_line =
        topology.shape == Shape::product ? topology.factors[axis].busiest_link : side * side / 4;
    crossing = std::max(crossing, nodes / side * on_one_line);
    diameter += side / 2;
  }
  // Cutting a ring in two cuts two links.
  if (topology.wraps()) return {diameter, 2 * (nodes - 1), (crossing * block + 1) / 2};
  return {std::max(crossing, nodes - 1), nodes * (nodes - 1), crossing * block};
}

}  // namespace mpilab
