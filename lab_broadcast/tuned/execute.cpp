// Carries out any broadcast schedule. In each round:
//
//   1. Post the receive, straight into the block's place.
//   2. Post the send. MPI_Issend ends only once it is matched, which keeps the ranks in step.
//      A buffered send would let the root run ahead, and its blocks would compete for one link.
//   3. Wait for both.
//
// Messages: the schedule's. MPI counts in int, so one of more than 1 GiB goes in several calls.
// It cannot deadlock: nothing blocks until both are posted, so the earliest round that any rank is
// in has all its partners and must end.

#include "execute.hpp"

#include <vector>

namespace mpilab {

void execute_broadcast(MPI_Comm comm, const BroadcastSchedule& schedule, int root, void* data,
                       std::size_t bytes, std::size_t max_bytes) {
  constexpr int tag = 0;
  const int ranks = size_of(comm);
  std::vector<MPI_Request> requests;

  for (int round = 0; round < schedule.rounds; ++round) {
    const auto [send, receive] = schedule.at(round);
    if (receive.peer != nobody) {
      const Range part = bytes_of(receive.blocks, bytes, schedule.blocks);
      for (const Range piece : pieces(part.size(), max_bytes)) {
        MPI_Irecv(static_cast<char*>(data) + part.begin + piece.begin,
                  static_cast<int>(piece.size()), MPI_BYTE, (receive.peer + root) % ranks, tag,
                  comm, &requests.emplace_back());
      }
    }
    if (send.peer != nobody) {
      const Range part = bytes_of(send.blocks, bytes, schedule.blocks);
      for (const Range piece : pieces(part.size(), max_bytes)) {
        MPI_Issend(static_cast<char*>(data) + part.begin + piece.begin,
                   static_cast<int>(piece.size()), MPI_BYTE, (send.peer + root) % ranks, tag, comm,
                   &requests.emplace_back());
      }
    }
    if (requests.empty()) continue;
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    requests.clear();
  }
}

}  // namespace mpilab
