// This finds phases for a mesh of any sides, so that no two messages of a phase share a link.
//
//   1. Group the messages by shift: how far they move along each side, wrapping round. A shift is
//      a permutation, so no node sends or receives twice in it.
//   2. On a side of n nodes, two paths of shift s can overlap only if they start fewer than
//      c = min(s, n - s) apart. So colour each by its start, modulo c.
//   3. A shift takes as many phases as its largest c. A message's phase is the sum of its colours,
//      so two messages on one line of the mesh differ in phase as they do in colour.
//
// That is at most twice the lower bound, and on a line it meets the bound.
// There are p (p - 1) messages. It cannot deadlock, for the reason in direct.cpp.

#include <algorithm>
#include <numeric>

#include "algorithms.hpp"

namespace mpilab {
namespace {

int colours(int shift, int side) { return std::max(1, std::min(shift, side - shift)); }

}  // namespace

Phases mesh_shift_phases(const std::vector<int>& sides) {
  // Shifts are numbered as ranks are. Shift 0 moves nothing and takes no phase.
  const int ranks = std::reduce(sides.begin(), sides.end(), 1, std::multiplies());
  std::vector<int> first_phase(ranks + 1);
  for (int shift = 1; shift < ranks; ++shift) {
    int most = 1;
    for (int rest = shift; const int side : sides) {
      most = std::max(most, colours(rest % side, side));
      rest /= side;
    }
    first_phase[shift + 1] = first_phase[shift] + most;
  }

  return [=](int source, int dest) {
    int shift = 0;
    int colour = 0;
    for (int stride = 1; const int side : sides) {
      const int from = source / stride % side;
      const int step = (dest / stride % side - from + side) % side;
      shift += step * stride;
      colour += from % colours(step, side);
      stride *= side;
    }
    return first_phase[shift] + colour % (first_phase[shift + 1] - first_phase[shift]);
  };
}

}  // namespace mpilab
