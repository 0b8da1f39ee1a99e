// Preloaded into SimGrid, which times a rank's computation by its thread's processor clock. Here
// that clock advances by a nanosecond for each basic block, so every run takes the same time.
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>
#include <utility>

#include "tracer/usage/usage.hpp"

extern "C" thread_local mpilab::tracer::Counters mpilab_counters;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  if (clock != CLOCK_THREAD_CPUTIME_ID) {
    return static_cast<int>(syscall(SYS_clock_gettime, clock, time));
  }
  constexpr std::uint64_t billion = 1'000'000'000;
  const std::uint64_t blocks = mpilab_counters.last_reading = mpilab_counters.blocks;
  if (std::uint64_t* wanted = std::exchange(mpilab_counters.next_reading, nullptr)) {
    *wanted = blocks;
  }
  *time = {static_cast<time_t>(blocks / billion), static_cast<long>(blocks % billion)};
  return 0;
}
