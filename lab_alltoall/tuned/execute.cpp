// Carries out any all-to-all schedule. In each step:
//
//   1. Make the local copies.
//   2. Post every receive, then every send. MPI_Issend ends only once it is matched, so a rank
//      cannot run ahead of its partners and crowd the links with later steps.
//   3. Wait for all of them.
//
// Messages: the schedule's. MPI counts in int, so one of more than 1 GiB goes in several calls.
// It cannot deadlock: nothing blocks until all are posted, so the earliest step that any rank is in
// has all its partners and must end.

#include "execute.hpp"

#include <cstring>
#include <vector>

namespace mpilab {

void execute_alltoall(MPI_Comm comm, const AlltoallSchedule& schedule, std::byte* memory,
                      std::size_t max_bytes) {
  for (const Step& step : schedule.steps) {
    for (const Copy& copy : step.copies) {
      if (copy.bytes > 0) std::memmove(memory + copy.to, memory + copy.from, copy.bytes);
    }

    std::vector<MPI_Request> requests;
    for (const Message& message : step.receives) {
      for (const Range piece : pieces(message.bytes, max_bytes)) {
        MPI_Irecv(memory + message.place + piece.begin, static_cast<int>(piece.size()), MPI_BYTE,
                  message.peer, message.way, comm, &requests.emplace_back());
      }
    }
    for (const Message& message : step.sends) {
      for (const Range piece : pieces(message.bytes, max_bytes)) {
        MPI_Issend(memory + message.place + piece.begin, static_cast<int>(piece.size()), MPI_BYTE,
                   message.peer, message.way, comm, &requests.emplace_back());
      }
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  }
}

}  // namespace mpilab
