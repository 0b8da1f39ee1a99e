// This schedules a network of which nothing is known but its links.
//
//   1. Route by shortest paths, taking the lowest-numbered neighbour where there is a choice.
//   2. Take the messages shift by shift, and put each in the first phase in which its source, its
//      destination and its links are all free.
//   3. Do that again with the messages of each phase together, and the phases in another order.
//      This never takes more phases, and often takes fewer. It is a search, and may miss the best.

#include "factor.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <random>

namespace mpilab {
namespace {

/// The phases in which a link or a port is taken, as bits.
using Bookings = std::vector<std::uint64_t>;

/// Pairs of nodes that send at the same time.
using Phase = std::vector<std::size_t>;

void find_routes(const Network& network, Factor& factor) {
  factor.next_hop.assign(network.links.size(), -1);
  for (int dest = 0; dest < network.nodes; ++dest) {
    factor.next_hop[factor.pair(dest, dest)] = dest;
    std::vector<int> level{dest};
    while (!level.empty()) {
      std::vector<int> further;
      for (int node = 0; node < network.nodes; ++node) {
        if (factor.next_hop[factor.pair(node, dest)] >= 0) continue;
        const auto hop =
            std::ranges::find_if(level, [&](int v) { return network.linked(node, v); });
        if (hop == level.end()) continue;
        factor.next_hop[factor.pair(node, dest)] = *hop;
        further.push_back(node);
      }
      level = further;
    }
  }
}

/// Books the first phase that is free in all of `needs`, and returns it.
std::size_t book(const std::vector<Bookings*>& needs) {
  for (std::size_t word = 0;; ++word) {
    std::uint64_t taken = 0;
    for (Bookings* bookings : needs) {
      if (bookings->size() <= word) bookings->push_back(0);
      taken |= (*bookings)[word];
    }
    const int bit = std::countr_one(taken);
    if (bit == 64) continue;
    for (Bookings* bookings : needs) (*bookings)[word] |= std::uint64_t{1} << bit;
    return word * 64 + bit;
  }
}

std::vector<std::size_t> links_on_route(const Factor& factor, std::size_t pair) {
  const int dest = static_cast<int>(pair % factor.nodes);
  std::vector<std::size_t> links;
  for (int node = static_cast<int>(pair / factor.nodes); node != dest;) {
    const int next = factor.next_hop[factor.pair(node, dest)];
    links.push_back(factor.pair(node, next));
    node = next;
  }
  return links;
}

std::vector<Phase> pack(const Factor& factor, const std::vector<Phase>& groups) {
  std::vector<Bookings> links(factor.next_hop.size());
  std::vector<Bookings> senders(factor.nodes);
  std::vector<Bookings> receivers(factor.nodes);
  std::vector<Phase> phases;
  for (const Phase& group : groups) {
    for (const std::size_t pair : group) {
      std::vector<Bookings*> needs{&senders[pair / factor.nodes], &receivers[pair % factor.nodes]};
      for (const std::size_t link : links_on_route(factor, pair)) needs.push_back(&links[link]);
      const std::size_t phase = book(needs);
      if (phase == phases.size()) phases.emplace_back();
      phases[phase].push_back(pair);
    }
  }
  return phases;
}

}  // namespace

Factor factor_from(const Network& network) {
  const int nodes = network.nodes;
  Factor factor{nodes, 0, 0, {}, std::vector<int>(network.links.size())};
  find_routes(network, factor);

  std::vector<Phase> shifts(nodes);
  std::vector<int> routes_through(network.links.size());
  for (int shift = 1; shift < nodes; ++shift) {
    for (int source = 0; source < nodes; ++source) {
      const std::size_t pair = factor.pair(source, (source + shift) % nodes);
      shifts[shift].push_back(pair);
      for (const std::size_t link : links_on_route(factor, pair)) ++routes_through[link];
    }
  }
  factor.busiest_link = std::ranges::max(routes_through);

  std::vector<Phase> phases = pack(factor, shifts);
  const int fewest = std::max(factor.busiest_link, nodes - 1);
  std::minstd_rand random;
  for (int tries = 500'000 / (nodes * nodes * nodes); tries > 0; --tries) {
    if (std::ssize(phases) == fewest) break;
    std::ranges::shuffle(phases, random);
    phases = pack(factor, phases);
  }

  for (const Phase& phase : phases) {
    ++factor.phases;
    for (const std::size_t pair : phase) factor.phase[pair] = factor.phases;
  }
  return factor;
}

}  // namespace mpilab
