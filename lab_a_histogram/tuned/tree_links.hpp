#pragma once

#include "../tree.hpp"

namespace mpilab {

struct Link {
  int parent;
  int child;
};

/// Returns the links in this rank's subtree: at the initiator, the whole tree.
std::vector<Link> collect_links(MPI_Comm comm, const TreeNode& node);

}  // namespace mpilab
