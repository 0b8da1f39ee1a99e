// For --tree: the links travel up the tree as the histograms do, but the messages grow on the way,
// so a parent probes each one for its size.

#include "tree_links.hpp"

#include "common/ranks.hpp"

namespace mpilab {

std::vector<Link> collect_links(MPI_Comm comm, const TreeNode& node) {
  constexpr int tag = 0;
  std::vector<Link> links;
  for (const int child : node.children) {
    MPI_Status status;
    int count = 0;
    MPI_Probe(child, tag, comm, &status);
    MPI_Get_count(&status, MPI_2INT, &count);
    std::vector<Link> below(count);
    MPI_Recv(below.data(), count, MPI_2INT, child, tag, comm, MPI_STATUS_IGNORE);
    links.push_back({rank_in(comm), child});
    links.append_range(below);
  }
  if (node.parent != no_parent) {
    MPI_Send(links.data(), static_cast<int>(links.size()), MPI_2INT, node.parent, tag, comm);
  }
  return links;
}

}  // namespace mpilab
