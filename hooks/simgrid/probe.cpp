// Probes that wake when a message is sent.
//
// SimGrid's own poll, and sleep for longer and longer in between. That is slow at a thousand ranks,
// adds the sleeps to the simulated time, and never ends in a deadlock.
#include <mpi.h>
#include <simgrid/semaphore.h>

#include <algorithm>
#include <map>

#include "hooks/simgrid/internals.hpp"
#include "simulator/rank.hpp"
#include "tracer/process/process.hpp"

namespace mpilab::simulator {
namespace {

constexpr double shortest_pause = 2e-9;
constexpr double longest_pause = 1e-4;

struct Prober {
  sg_sem_t bell = sg_sem_init(0);
  double pause = shortest_pause;
};

/// By rank, those that have ever probed in vain.
std::map<int, Prober> probers;

/// The bell rings just before a message is posted, so a rank looks again soon, then ever less
/// often.
void wait_for_news(bool blocking) {
  const OffTheClock waiting;
  Prober& self = probers[this_rank()->number];
  if (blocking && self.pause == longest_pause) {
    sg_sem_acquire(self.bell);
    self.pause = shortest_pause;
  } else {
    // A polling loop may ask about many neighbours in turn before it comes to the right one.
    const double growth = blocking ? 4 : 1.25;
    const bool timed_out = sg_sem_acquire_timeout(self.bell, self.pause) != 0;
    self.pause = timed_out ? std::min(growth * self.pause, longest_pause) : shortest_pause;
  }
}

int probe(int source, int tag, MPI_Comm comm, int* flag, MPI_Status* status, bool blocking) {
  static auto* const look = tracer::process::next_definition<decltype(MPI_Iprobe)>("MPI_Iprobe");
  do {
    const int result = look(source, tag, comm, flag, status);
    if (result != MPI_SUCCESS || *flag != 0) return result;
    wait_for_news(blocking);
  } while (blocking);
  return MPI_SUCCESS;
}

}  // namespace

void announce_message(int dest) {
  const OffTheClock ringing;  // The sender's work is paid here, and meanwhile a rank may probe.
  const auto [first, last] =
      dest < 0 ? std::pair{probers.begin(), probers.end()} : probers.equal_range(dest);
  std::for_each(first, last, [](const auto& prober) {
    if (sg_sem_would_block(prober.second.bell) != 0) sg_sem_release(prober.second.bell);
  });
}

}  // namespace mpilab::simulator

extern "C" {

int PMPI_Iprobe(int source, int tag, MPI_Comm comm, int* flag, MPI_Status* status) {
  return mpilab::simulator::probe(source, tag, comm, flag, status, false);
}

// Without a status, SimGrid's does not say that a null request is complete.
int PMPI_Test(MPI_Request* request, int* flag, MPI_Status* status) {
  static auto* const test =
      mpilab::tracer::process::next_definition<decltype(MPI_Test)>("MPI_Test");
  MPI_Status spare{};
  return test(request, flag, status == MPI_STATUS_IGNORE ? &spare : status);
}

// SimGrid's own lets no time pass between the turns of a loop, so that none would end.
int PMPI_Testany(int count, MPI_Request* requests, int* index, int* flag, MPI_Status* status) {
  *index = MPI_UNDEFINED;
  *flag = 1;
  for (int nth = 0; nth < count; ++nth) {
    if (requests[nth] == MPI_REQUEST_NULL) continue;
    const int result = PMPI_Test(requests + nth, flag, status);
    if (*flag != 0) *index = nth;
    if (result != MPI_SUCCESS || *flag != 0) return result;
  }
  return MPI_SUCCESS;
}

int PMPI_Probe(int source, int tag, MPI_Comm comm, MPI_Status* status) {
  int flag = 0;
  return mpilab::simulator::probe(source, tag, comm, &flag, status, true);
}

}  // extern "C"
