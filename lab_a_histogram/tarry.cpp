// Finds a spanning tree by Tarry's traversal, in which a single token visits every rank.
//
//   1. A rank takes the first rank that sends it the token as its parent.
//   2. Each time it holds the token, it passes it over a link on which it has not sent yet.
//   3. It passes the token to its parent only when no other link is left, and marks it as coming
//      from a child.
//
// Each link carries two messages, one each way, and only one message travels at a time.
// This cannot deadlock. The token comes in once over each link, so its receiver is still waiting.

#include "tree.hpp"

namespace mpilab {

TreeNode tarry_tree(MPI_Comm comm, const std::vector<int>& neighbours, bool is_initiator) {
  constexpr int tag = 1;
  const int onward = 0;
  const int from_child = 1;

  TreeNode node;
  int token = onward;
  MPI_Status status;
  if (!is_initiator) {
    MPI_Recv(&token, 1, MPI_INT, MPI_ANY_SOURCE, tag, comm, &status);
    node.parent = status.MPI_SOURCE;
  }
  for (const int neighbour : neighbours) {
    if (neighbour == node.parent) continue;
    MPI_Send(&onward, 1, MPI_INT, neighbour, tag, comm);
    MPI_Recv(&token, 1, MPI_INT, MPI_ANY_SOURCE, tag, comm, &status);
    if (token == from_child) node.children.push_back(status.MPI_SOURCE);
  }
  if (!is_initiator) MPI_Send(&from_child, 1, MPI_INT, node.parent, tag, comm);
  return node;
}

}  // namespace mpilab
