// A mesh whose sides are multiples of 4 needs only p L / 4 phases, where L is its longest side.
// Short shifts leave the middle links idle, so this replaces a side's n shifts with n permutations
// of n / 4 colours, each of which crosses the middle in both directions. Write x' for n - 1 - x.
//
//   1. Hold a round-robin tournament among the n / 2 nodes of the lower half. In each round, the
//      pair (i, j) gives the cycle i -> j -> i' -> j' -> i a colour of its own. The same cycles
//      backwards are a second permutation.
//   2. Two more permutations swap x with x': one for the outer nodes, and one for the inner.
//   3. Take one permutation for each side, and add the colours as mesh_shifts.cpp does.
//
// There are p (p - 1) messages. It cannot deadlock, for the reason in direct.cpp.

#include <algorithm>

#include "algorithms.hpp"

namespace mpilab {
namespace {

struct Slot {
  int permutation;
  int colour;
};

/// Where the move from x to y falls on a side of n nodes.
Slot slot_of(int x, int y, int n) {
  if (n == 1) return {0, 0};
  const int quarter = n / 4;
  const int rounds = n / 2 - 1;
  const int i = std::min(x, n - 1 - x);
  const int j = std::min(y, n - 1 - y);

  if (i == j) {
    // A node stays where it is in the permutation that swaps the other group.
    const int group = i / quarter;
    return x == y ? Slot{2 * rounds + 1 - group, 0} : Slot{2 * rounds + group, i % quarter};
  }

  // Round t pairs t with the innermost node, in colour 0, and t + g with t - g, in colour g.
  int round = std::min(i, j);
  int colour = 0;
  bool i_leads = i < j;
  if (std::max(i, j) < rounds) {
    round = (i + j) * quarter % rounds;  // quarter is one half, modulo rounds
    const int offset = (i - round + rounds) % rounds;
    i_leads = offset < quarter;
    colour = i_leads ? offset : rounds - offset;
  }
  const bool stays_in_half = (x == i) == (y == j);
  return {2 * round + (i_leads == stays_in_half ? 0 : 1), colour};
}

}  // namespace

Phases mesh_optimal_phases(const std::vector<int>& sides) {
  const int colours = std::max(1, std::ranges::max(sides) / 4);
  return [=](int source, int dest) {
    int permutation = 0;
    int colour = 0;
    for (int stride = 1; const int side : sides) {
      const Slot slot = slot_of(source / stride % side, dest / stride % side, side);
      permutation += slot.permutation * stride;
      colour += slot.colour;
      stride *= side;
    }
    return permutation * colours + colour % colours;
  };
}

}  // namespace mpilab
