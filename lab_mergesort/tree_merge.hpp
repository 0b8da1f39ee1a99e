#pragma once

#include <vector>

namespace mpilab {

constexpr int nobody = -1;
struct Partners {
  std::vector<int> sources;  // This rank receives from these ranks, in this order.
  int dest = nobody;         // Then it sends everything that it has to this rank.
};
Partners partners_in_tree(int rank, int ranks);

}  // namespace mpilab
