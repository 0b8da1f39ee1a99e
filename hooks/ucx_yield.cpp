// Makes a waiting rank give up its core.
//
// MPICH polls without yielding. With more ranks than cores every message then waits for a
// scheduler slice, and a timing graph shows the scheduler, not the algorithm. Open MPI yields by
// itself. Nothing here changes which messages are sent.

#include <dlfcn.h>
#include <sched.h>

#include <cstdlib>
#include <thread>

/// MPICH 4 polls by calling this function of UCX. Ours is found first, and calls the real one.
extern "C" [[gnu::visibility("default")]] unsigned ucp_worker_progress(void* worker) {
  using Progress = unsigned (*)(void*);
  static const auto real = reinterpret_cast<Progress>(dlsym(RTLD_NEXT, "ucp_worker_progress"));
  const unsigned events = real(worker);
  if (events == 0) sched_yield();
  return events;
}

/// MPICH 5 can be told to sleep when idle. That slows every message, so it is only for a crowd.
[[gnu::constructor]] static void throttle_crowded_ranks() {
  const char* ranks = std::getenv("MPI_LOCALNRANKS");
  if (ranks == nullptr || std::strtoul(ranks, nullptr, 10) <= std::thread::hardware_concurrency()) {
    return;
  }
  setenv("MPIR_CVAR_CH4_PROGRESS_THROTTLE", "1", 0);
  setenv("MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT", "1", 0);
}
