// Makes a waiting rank give up its core under an MPI that never does, and that no hook fits: an
// MPICH over ch3, say, or one with libfabric built in.
//
// A timer interrupts each call that may block, and its handler yields. It never runs outside such
// a call, where it would cut the program's own sleeps short.
#include <mpi.h>
#include <sched.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <ctime>

#include "tracer/process/process.hpp"
#include "tracer/recorder/host.hpp"

namespace mpilab::tracer {
namespace {

constexpr long tick_nanoseconds = 100'000;
constexpr int trial_polls = 256;  // MPICH 5 idles only after 64.
// A call that is at work is interrupted too, so a tick says less than a poll that found nothing.
constexpr unsigned ticks_per_idle_poll = 2;

struct Ticker {
  bool needed = false;
  timer_t timer{};
  volatile std::sig_atomic_t running = 0;
  unsigned ticks = 0;
};

Ticker ticker;

void set_timer(long nanoseconds) {
  const itimerspec once{.it_interval = {}, .it_value = {.tv_sec = 0, .tv_nsec = nanoseconds}};
  timer_settime(ticker.timer, 0, &once, nullptr);
}

void on_tick(int /*signal*/) {
  if (ticker.running == 0) return;
  const int saved = errno;
  if (++ticker.ticks % ticks_per_idle_poll == 0) {
    sched_yield();
  } else {
    process::yield_unheard();
  }
  set_timer(tick_nanoseconds);  // Only now, so that the rank gets all of that time.
  errno = saved;
}

/// MPICH does not poll the network for MPI_COMM_SELF.
bool mpi_yields(Pulse& pulse) {
  pulse.inside = 1;
  for (int poll = 0; poll < trial_polls && pulse.idle_polls == 0; ++poll) {
    int found = 0;
    PMPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  }
  pulse.inside = 0;
  return pulse.idle_polls != 0;
}

}  // namespace

void process::force_yields_if_needed(Header& header) {
  int ranks = 0;
  PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks == 1 || mpi_yields(header.pulse)) return;
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGRTMAX - 3;  // Programs count up from SIGRTMIN, and tools take the last.
  event._sigev_un._tid = gettid();
  struct sigaction action{};
  action.sa_handler = on_tick;
  action.sa_flags = SA_RESTART;
  ticker.needed = sigaction(event.sigev_signo, &action, nullptr) == 0 &&
                  timer_create(CLOCK_MONOTONIC, &event, &ticker.timer) == 0;
}

bool process::yield_after_poll() { return ticker.needed && sched_yield() == 0; }

void host::may_block(bool inside) {
  if (ticker.needed && inside != (ticker.running != 0)) {
    ticker.running = inside ? 1 : 0;
    set_timer(inside ? tick_nanoseconds : 0);
  }
}

}  // namespace mpilab::tracer
