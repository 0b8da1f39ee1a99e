// Moves serialised objects, whose sizes only their senders know.
//
//   1. The sizes go first, and every receiver makes room. If one cannot, all ranks fail together.
//   2. The bytes follow in pieces, since MPI counts in int. In a broadcast, a rank passes each
//      piece on as soon as it has it. In a gather, each rank sends straight to the root.
//
// Messages: p - 1 for each piece.
// It cannot deadlock: the messages follow the edges of a tree, all away from its root or all to it.

#include "common/object_transport.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "common/ranks.hpp"

namespace mpilab::transport {
namespace {

constexpr int tag = 0;
constexpr std::size_t chain_piece_bytes = std::size_t{256} << 10;

}  // namespace

Relay spanning_tree_relay(int ranks, int rank, int root) {
  // Recursive halving: the holder of a range serves its counterpart in the other half, and each
  // carries on in its own half.
  Relay relay;
  for (int low = 0, high = ranks - 1, holder = root; low < high;) {
    const int middle = low + (high - low) / 2;
    const int width = middle - low + 1;
    const int served = holder <= middle ? std::min(holder + width, high) : holder - width;
    if (rank == holder) relay.children.push_back(served);
    if (rank == served) relay.parent = holder;
    if ((rank <= middle) != (holder <= middle)) holder = served;
    if (rank <= middle) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return relay;
}

Relay chain_relay(int ranks, int rank, int root) {
  Relay relay;
  if (rank != root) relay.parent = (rank - 1 + ranks) % ranks;
  if (const int next = (rank + 1) % ranks; next != root) relay.children.push_back(next);
  return relay;
}

void broadcast(MPI_Comm comm, const Call& call, std::string& bytes, std::size_t max_bytes) {
  std::uint64_t size = bytes.size();
  MPI_Bcast(&size, 1, MPI_UINT64_T, call.root, comm);
  together(comm, call.label, [&] { bytes.resize(size); });

  const bool is_chain = call.routing == Routing::chain;
  const Relay relay =
      (is_chain ? chain_relay : spanning_tree_relay)(size_of(comm), rank_in(comm), call.root);
  const auto parts = pieces(size, is_chain ? std::min(chain_piece_bytes, max_bytes) : max_bytes);
  // Piece i arrives while piece i - 1 leaves.
  for (std::size_t i = 0; i <= parts.size(); ++i) {
    MPI_Request arrival = MPI_REQUEST_NULL;
    if (i < parts.size()) {
      MPI_Irecv(bytes.data() + parts[i].begin, static_cast<int>(parts[i].size()), MPI_BYTE,
                relay.parent, tag, comm, &arrival);
    }
    if (i > 0) {
      for (const int child : relay.children) {
        MPI_Send(bytes.data() + parts[i - 1].begin, static_cast<int>(parts[i - 1].size()), MPI_BYTE,
                 child, tag, comm);
      }
    }
    MPI_Wait(&arrival, MPI_STATUS_IGNORE);
  }
}

std::vector<std::string> gather(MPI_Comm comm, const Call& call, std::string bytes,
                                std::size_t max_bytes) {
  const int rank = rank_in(comm);
  const std::uint64_t size = bytes.size();
  std::vector<std::uint64_t> sizes(rank == call.root ? size_of(comm) : 0);
  MPI_Gather(&size, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, call.root, comm);
  std::vector<std::string> all(sizes.size());
  together(comm, call.label, [&] {
    for (int source = 0; source < std::ssize(all); ++source) {
      if (source != rank) all[source].resize(sizes[source]);
    }
  });

  if (rank != call.root) {
    for (const Range piece : pieces(size, max_bytes)) {
      MPI_Send(bytes.data() + piece.begin, static_cast<int>(piece.size()), MPI_BYTE, call.root, tag,
               comm);
    }
    return all;
  }
  std::vector<MPI_Request> requests;
  for (int source = 0; source < std::ssize(all); ++source) {
    if (source == rank) continue;
    for (const Range piece : pieces(sizes[source], max_bytes)) {
      MPI_Irecv(all[source].data() + piece.begin, static_cast<int>(piece.size()), MPI_BYTE, source,
                tag, comm, &requests.emplace_back());
    }
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  all[rank] = std::move(bytes);
  return all;
}

}  // namespace mpilab::transport
