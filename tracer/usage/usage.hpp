// The work and the memory of a program that was built to count them.
//
// mpilab/build/wrappers.py has the flags that make a program call libmpilab_usage.so.
#pragma once

#include <dlfcn.h>

#include <cstdint>

namespace mpilab::tracer {

struct Counters {
  std::uint64_t blocks = 0;  ///< The basic blocks that the program's own code has run.
  std::int64_t heap = 0;     ///< The bytes that it has allocated and not freed.
  std::int64_t most_heap = 0;
  std::int64_t largest = 0;  ///< Of its allocations.
  const void* largest_site = nullptr;

  // For hooks/work_clock.cpp, which shows `blocks` to SimGrid as processor time.
  std::uint64_t last_reading = 0;
  std::uint64_t* next_reading = nullptr;  ///< Gets the next one.
};

/// The calling thread's, or null if the program does not count.
inline Counters* find_counters() {
  return static_cast<Counters*>(dlsym(RTLD_DEFAULT, "mpilab_counters"));
}

}  // namespace mpilab::tracer
