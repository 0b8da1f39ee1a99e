// --top with b2: the table makes one lap of the ring, 0 -> 1 -> ... -> P - 1 -> 0, and each rank
// adds its own to it. The table grows on the way, so its size goes ahead of it.
//
// Messages: 2 P, one after another. A table of more than 1 GiB goes in pieces.
// No deadlock: the master alone sends first, so each send meets a rank that is receiving.

#include <utility>

#include "combine_tables.hpp"
#include "common/object_bytes.hpp"
#include "common/ranks.hpp"

namespace mpilab {
namespace {

constexpr int tag = 0;

void send_table(MPI_Comm comm, int dest, const WordTable& table, std::size_t max_bytes) {
  const std::string bytes = save_object(table);
  const std::uint64_t size = bytes.size();
  MPI_Send(&size, 1, MPI_UINT64_T, dest, tag, comm);
  for (const Range piece : pieces(size, max_bytes)) {
    MPI_Send(&bytes[piece.begin], static_cast<int>(piece.size()), MPI_BYTE, dest, tag, comm);
  }
}

WordTable receive_table(MPI_Comm comm, int source, std::size_t max_bytes) {
  std::uint64_t size = 0;
  MPI_Recv(&size, 1, MPI_UINT64_T, source, tag, comm, MPI_STATUS_IGNORE);
  std::string bytes(size, '\0');
  for (const Range piece : pieces(size, max_bytes)) {
    MPI_Recv(&bytes[piece.begin], static_cast<int>(piece.size()), MPI_BYTE, source, tag, comm,
             MPI_STATUS_IGNORE);
  }
  WordTable table;
  load_object(std::move(bytes), table);
  return table;
}

}  // namespace

WordTable sum_tables_round_ring(MPI_Comm comm, const WordTable& mine, std::size_t max_bytes) {
  const int rank = rank_in(comm);
  const int ranks = size_of(comm);
  if (ranks == 1) return mine;  // a send to itself could block

  const int next = (rank + 1) % ranks;
  const int previous = (rank + ranks - 1) % ranks;
  if (rank == master) {
    send_table(comm, next, mine, max_bytes);
    return receive_table(comm, previous, max_bytes);
  }
  send_table(comm, next, add_tables(receive_table(comm, previous, max_bytes), mine), max_bytes);
  return {};
}

}  // namespace mpilab
