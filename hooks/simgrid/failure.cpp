// Gives each way in which a job can fail one line and a status. Left alone, SimGrid ends with 0
// after a deadlock or MPI_Abort.
#include <mpi.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <simgrid/s4u/Engine.hpp>

#include "simulator/rank.hpp"
#include "tracer/process/process.hpp"

namespace mpilab::simulator {
namespace {

constexpr int deadlock_status = 3;

std::string who() {
  return this_rank() != nullptr ? "rank " + std::to_string(this_rank()->number) : "the simulator";
}

void on_fatal_signal(int number) {
  if (tracer::Header* header = tracer::process::header_of_this_thread()) header->signal = number;
  alarm(2);  // the crash may have left a lock of malloc or stdio taken
  end_job(128 + number, who() + " crashed: " + strsignal(number));
}

}  // namespace

void end_job(int status, const std::string& reason) {
  std::fflush(nullptr);
  std::fprintf(stderr, "error: %s\n", reason.c_str());
  _exit(status % 256 == 0 ? 1 : status);
}

void watch_for_failure() {
  // mpilab/launch/simulator/job.py knows this line.
  simgrid::s4u::Engine::on_deadlock_cb(
      [] { end_job(deadlock_status, "deadlock: every rank that has not finished is waiting"); });

  // SimGrid has set up a stack for signals, which serves when a rank has overflowed its own.
  struct sigaction action{};
  action.sa_handler = on_fatal_signal;
  action.sa_flags = SA_ONSTACK | SA_RESETHAND;
  for (const int number : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) {
    sigaction(number, &action, nullptr);
  }

  // Lines should appear as they are printed, and every rank may open files.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace mpilab::simulator

extern "C" int PMPI_Abort(MPI_Comm /*comm*/, int errorcode) {
  using namespace mpilab::simulator;
  end_job(errorcode, who() + " called MPI_Abort with code " + std::to_string(errorcode));
}
