// Says whether rank 1 gives up its core while it waits for rank 0.
#include <dlfcn.h>
#include <mpi.h>
#include <sched.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <ctime>

namespace {

volatile std::sig_atomic_t yielded = 0;
auto* const next_yield = reinterpret_cast<int (*)()>(dlsym(RTLD_NEXT, "sched_yield"));

bool sleeps_to_the_end() {
  const timespec time{0, 100'000'000};
  return nanosleep(&time, nullptr) == 0;
}

const char* wait_for_message(bool polling) {
  MPI_Send(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
  yielded = 0;
  for (int found = 0; polling && found == 0;) {
    MPI_Iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  }
  const bool while_polling = yielded != 0;
  MPI_Recv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return (polling ? while_polling : yielded != 0) ? "yields" : "spins";
}

}  // namespace

// Every library finds this one first.
extern "C" int sched_yield() noexcept {
  yielded = 1;
  return next_yield != nullptr ? next_yield() : 0;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int turn = 0; rank == 0 && turn < 2; ++turn) {
    MPI_Recv(nullptr, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    sleeps_to_the_end();
    MPI_Send(nullptr, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
  }
  if (rank == 1) {
    const char* receive = wait_for_message(false);
    const char* poll = wait_for_message(true);
    const char* sleep = sleeps_to_the_end() ? "whole" : "cut short";
    std::printf("receive %s, poll %s, sleep is %s\n", receive, poll, sleep);
  }
  return MPI_Finalize();
}
