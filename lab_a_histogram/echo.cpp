// Finds a spanning tree by flood and echo. The fastest path wins, and that may not be the shortest.
//
//   1. A rank waits for its first offer, and takes the sender as its parent.
//   2. It sends an offer to each of its other neighbours, and waits for one message from each.
//      An echo comes from a child. If a neighbour answers our offer with an offer of its own, it
//      already has a parent. It is not our child.
//   3. It sends an echo to its parent.
//
// Each link carries two messages, one each way.
// This cannot deadlock, because in step 2 a rank starts all its receives before it waits for any.

#include <vector>

#include "tree.hpp"

namespace mpilab {

TreeNode echo_tree(MPI_Comm comm, const std::vector<int>& neighbours, bool is_initiator) {
  TreeNode node;
  // BEGIN SOLUTION 4: Find `node.parent` and `node.children` by flood and echo. Use tag 1.
  // UNTIL THEN: for (const int other : neighbours) {  // This loop is a stand-in. Delete it.
  // UNTIL THEN:   if (is_initiator || node.parent != no_parent) node.children.push_back(other);
  // UNTIL THEN:   else node.parent = other;
  // UNTIL THEN: }
  constexpr int tag = 1;
  const int offer = 0;
  const int echo = 1;

  if (!is_initiator) {
    int first = 0;
    MPI_Status status;
    MPI_Recv(&first, 1, MPI_INT, MPI_ANY_SOURCE, tag, comm, &status);
    node.parent = status.MPI_SOURCE;
  }

  std::vector<int> answers(neighbours.size(), offer);
  std::vector<MPI_Request> requests(2 * neighbours.size(), MPI_REQUEST_NULL);
  for (std::size_t i = 0; i < neighbours.size(); ++i) {
    if (neighbours[i] == node.parent) continue;
    MPI_Irecv(&answers[i], 1, MPI_INT, neighbours[i], tag, comm, &requests[2 * i]);
    MPI_Isend(&offer, 1, MPI_INT, neighbours[i], tag, comm, &requests[2 * i + 1]);
  }
  MPI_Waitall(requests.size(), requests.data(), MPI_STATUSES_IGNORE);
  for (std::size_t i = 0; i < neighbours.size(); ++i) {
    if (answers[i] == echo) node.children.push_back(neighbours[i]);
  }

  if (!is_initiator) MPI_Send(&echo, 1, MPI_INT, node.parent, tag, comm);
  // END SOLUTION
  return node;
}

}  // namespace mpilab
