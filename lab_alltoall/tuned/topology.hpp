#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <vector>

#include "../factor.hpp"
#include "../schedule.hpp"
#include "common/cost_model.hpp"

namespace mpilab {

constexpr int max_topology_nodes = 4096;

enum class Shape { ring, torus, mesh, product };

struct Topology {
  Shape shape = Shape::ring;
  std::vector<int> sides;          // the first varies fastest in a rank's number
  std::vector<std::string> files;  // a product's two matrices
  std::array<Factor, 2> factors;

  int nodes() const;
  bool wraps() const { return shape == Shape::ring || shape == Shape::torus; }
};

/// Reads a value of --topology, but not a product's files. Throws UsageError.
Topology parse_topology(const std::string& text);

/// Gives a product its factors and sides. Throws InputError.
void read_factors(Topology& topology);

/// A directed link. A ring of two has two from each node to the other, one each way round.
struct Hop {
  int from;
  int to;
  Way way;

  bool operator==(const Hop&) const = default;
};

/// The path of a message, one side after another. Round a ring it goes the shorter way, or `tie`.
std::vector<Hop> route(const Topology& topology, int source, int dest, Way tie = up);

/// The least that an all-to-all costs in the topology's model: see docs/collectives.md.
Cost alltoall_bound(const Topology& topology, std::size_t block);

}  // namespace mpilab
