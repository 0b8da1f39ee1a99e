// Adds up the histograms along a spanning tree. This is a reduction, done by hand.
//
//   1. A rank adds the histogram of each of its children to its own.
//   2. It sends the sum to its parent. The initiator has no parent, and keeps the whole sum.
//
// Every rank but the initiator sends one message.
// This cannot deadlock, because a rank waits only for its children, and a leaf has none.

#include "tree.hpp"

namespace mpilab {

Histogram sum_up_tree(MPI_Comm comm, const TreeNode& node, Histogram histogram) {
  // BEGIN SOLUTION 3: Receive a histogram from each of `node.children`, and add it to `histogram`.
  //   Then send `histogram` to `node.parent`, unless that is `no_parent`. Use tag 0.
  constexpr int tag = 0;  // The searches use tags from 1 up, so they never take a histogram.
  for (const int child : node.children) {
    Histogram from_child;
    MPI_Recv(from_child.data(), 256, MPI_LONG, child, tag, comm, MPI_STATUS_IGNORE);
    for (int grey = 0; grey < 256; ++grey) histogram[grey] += from_child[grey];
  }
  if (node.parent != no_parent) MPI_Send(histogram.data(), 256, MPI_LONG, node.parent, tag, comm);
  // END SOLUTION
  return histogram;
}

}  // namespace mpilab
