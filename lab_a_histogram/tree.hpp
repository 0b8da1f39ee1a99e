#pragma once

#include <mpi.h>

#include <array>
#include <vector>

namespace mpilab {

using Histogram = std::array<long, 256>;  // This holds the number of pixels of each grey level.
constexpr int no_parent = -1;
struct TreeNode {  // This is all that one rank knows about the tree.
  int parent = no_parent;
  std::vector<int> children;
};

TreeNode bfs_tree(MPI_Comm comm, const std::vector<int>& neighbours, bool is_initiator);
TreeNode echo_tree(MPI_Comm comm, const std::vector<int>& neighbours, bool is_initiator);
TreeNode tarry_tree(MPI_Comm comm, const std::vector<int>& neighbours, bool is_initiator);
Histogram sum_up_tree(MPI_Comm comm, const TreeNode& node, Histogram histogram);

}  // namespace mpilab
