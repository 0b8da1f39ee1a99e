// The merge of ../main.cpp, along the same tree, in two arrays that are made beforehand. A run of
// more than 1 GiB goes in pieces.

#include "merge_in_place.hpp"

#include <algorithm>

#include "../tree_merge.hpp"
#include "common/ranks.hpp"

namespace mpilab {

/// How many values `rank` holds once it has merged all that it is sent.
static std::size_t held_by(int rank, int ranks, std::size_t total) {
  std::size_t held = even_part(total, ranks, rank).size();
  for (const int source : partners_in_tree(rank, ranks).sources) {
    held += held_by(source, ranks, total);
  }
  return held;
}

MergeRoom room_to_merge(MPI_Comm comm, std::size_t total) {
  const int ranks = size_of(comm);
  MergeRoom room{held_by(rank_in(comm), ranks, total), 0};
  for (const int source : partners_in_tree(rank_in(comm), ranks).sources) {
    room.incoming = std::max(room.incoming, held_by(source, ranks, total));
  }
  return room;
}

void merge_up_tree(MPI_Comm comm, std::size_t total, std::int32_t* run, std::int32_t* incoming,
                   Merge merge, std::size_t max_bytes) {
  constexpr int tag = 0;
  const int ranks = size_of(comm);
  const std::size_t longest = max_bytes / sizeof(std::int32_t);
  const Partners partners = partners_in_tree(rank_in(comm), ranks);

  std::size_t held = even_part(total, ranks, rank_in(comm)).size();
  for (const int source : partners.sources) {
    const std::size_t arriving = held_by(source, ranks, total);
    for (const Range piece : pieces(arriving, longest)) {
      MPI_Recv(incoming + piece.begin, static_cast<int>(piece.size()), MPI_INT32_T, source, tag,
               comm, MPI_STATUS_IGNORE);
    }
    merge(run, held, incoming, arriving);
    held += arriving;
  }
  if (partners.dest == nobody) return;
  for (const Range piece : pieces(held, longest)) {
    MPI_Send(run + piece.begin, static_cast<int>(piece.size()), MPI_INT32_T, partners.dest, tag,
             comm);
  }
}

}  // namespace mpilab
