// This finds phases for the product of two networks. A message crosses one and then the other.
//
//   1. Find contention-free phases for each factor alone (factor.cpp), and add to each a
//      phase 0 in which every node stays where it is.
//   2. Every pair (f, g) of phases but (0, 0) is a phase of the product. It sends (a, c) to (b, d)
//      whenever f sends a to b and g sends c to d.
//
// The sources of g differ, so each copy of the first network carries f once at most. The
// destinations of f differ, so each copy of the second carries g once at most.
// There are p (p - 1) messages. It cannot deadlock, for the reason in direct.cpp.

#include "algorithms.hpp"

namespace mpilab {

Phases product_phases(const Factor& first, const Factor& second) {
  return [&first, &second](int source, int dest) {
    const int n = first.nodes;
    const int f = first.phase[first.pair(source % n, dest % n)];
    const int g = second.phase[second.pair(source / n, dest / n)];
    return f * (second.phases + 1) + g - 1;
  };
}

}  // namespace mpilab
