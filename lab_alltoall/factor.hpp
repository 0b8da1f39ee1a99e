#pragma once

#include <cstddef>
#include <vector>

#include "common/files/network.hpp"

namespace mpilab {

constexpr int max_factor_nodes = 256;

/// One of the two networks of a product, with its routes and a contention-free all-to-all.
struct Factor {
  int nodes = 0;
  int phases = 0;
  int busiest_link = 0;       // the most routes that share a directed link
  std::vector<int> next_hop;  // by pair
  std::vector<int> phase;     // by pair, from 1; it is 0 for a node and itself

  std::size_t pair(int source, int dest) const { return std::size_t(source) * nodes + dest; }
};

Factor factor_from(const Network& network);

}  // namespace mpilab
