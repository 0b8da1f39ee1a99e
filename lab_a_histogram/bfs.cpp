// Finds the breadth-first tree, in which every rank's path to the initiator is a shortest one.
//
// The initiator starts wave 1, 2, 3 and so on. Wave k reaches the ranks that are k links away. A
// wave starts only when the one before it has been answered, so no message can take a long way
// round and still arrive first. The tag of a message is the number of its wave.
//
//   1. A new rank answers every offer of the wave that reaches it. When a message of the next wave
//      arrives, it has seen all those offers, and takes the lowest sender as its parent.
//   2. From then on, it passes each wave from its parent along its open links, and gets one answer
//      on each. If a neighbour answers our offer with an offer of its own, it already has a parent.
//      It is not our child, and that link is closed.
//   3. When no link is open, there is nobody left to find below this rank. It tells its parent so.
//
// A link carries at most 4 messages. A link of the tree carries 2 more for each level below it.
// This cannot deadlock, because a rank starts all its receives for a wave before it waits for any.

#include <algorithm>

#include "tree.hpp"

namespace mpilab {

// BEGIN SOLUTION 5: helpers
namespace {

enum Message : int {
  offer,     // Let me be your parent.
  growing,   // Ask me again in the next wave.
  complete,  // I am your child, and there is nobody left to find below me.
};

struct Place {
  int parent = no_parent;
  int depth = 0;
};

// Step 1. MPI_Probe looks at a message without receiving it, so the next wave is left for step 2.
Place answer_offers(MPI_Comm comm) {
  MPI_Status next;
  MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &next);
  Place place{next.MPI_SOURCE, next.MPI_TAG};
  while (next.MPI_TAG == place.depth) {
    int message = 0;
    MPI_Recv(&message, 1, MPI_INT, next.MPI_SOURCE, place.depth, comm, MPI_STATUS_IGNORE);
    place.parent = std::min(place.parent, next.MPI_SOURCE);
    message = growing;
    MPI_Send(&message, 1, MPI_INT, next.MPI_SOURCE, place.depth, comm);
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &next);
  }
  return place;
}

// Step 2, for one wave. It returns the links that are still open afterwards.
std::vector<int> pass_wave(MPI_Comm comm, int wave, const std::vector<int>& open, TreeNode& node) {
  const int question = offer;
  std::vector<int> answers(open.size());
  std::vector<MPI_Request> requests(2 * open.size());
  for (std::size_t i = 0; i < open.size(); ++i) {
    MPI_Irecv(&answers[i], 1, MPI_INT, open[i], wave, comm, &requests[2 * i]);
    MPI_Isend(&question, 1, MPI_INT, open[i], wave, comm, &requests[2 * i + 1]);
  }
  MPI_Waitall(requests.size(), requests.data(), MPI_STATUSES_IGNORE);

  std::vector<int> still_open;
  for (std::size_t i = 0; i < open.size(); ++i) {
    if (answers[i] == growing) still_open.push_back(open[i]);
    if (answers[i] == complete) node.children.push_back(open[i]);
  }
  return still_open;
}

}  // namespace
// END SOLUTION

TreeNode bfs_tree(MPI_Comm comm, const std::vector<int>& neighbours, bool is_initiator) {
  TreeNode node;
  // BEGIN SOLUTION 5: Find a tree in which every rank's path to the initiator is a shortest one.
  // UNTIL THEN: node = echo_tree(comm, neighbours, is_initiator);  // Delete this stand-in.
  const Place place = is_initiator ? Place{} : answer_offers(comm);
  node.parent = place.parent;
  std::vector<int> open = neighbours;
  open.erase(std::remove(open.begin(), open.end(), node.parent), open.end());

  int wave = place.depth;
  do {
    ++wave;
    int message = 0;
    if (!is_initiator) MPI_Recv(&message, 1, MPI_INT, node.parent, wave, comm, MPI_STATUS_IGNORE);
    open = pass_wave(comm, wave, open, node);
    message = open.empty() ? complete : growing;
    if (!is_initiator) MPI_Send(&message, 1, MPI_INT, node.parent, wave, comm);
  } while (!open.empty());
  // END SOLUTION
  return node;
}

}  // namespace mpilab
