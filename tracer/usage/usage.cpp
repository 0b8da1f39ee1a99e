// What the compiler calls at each basic block, and what the linker puts in place of the program's
// own allocations. Those of MPI and of other libraries do not come this way.
#include "tracer/usage/usage.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstdlib>
#include <new>

extern "C" {
[[gnu::tls_model("initial-exec")]] thread_local mpilab::tracer::Counters mpilab_counters;
}

namespace {

std::int64_t size_of(void* memory) { return static_cast<std::int64_t>(malloc_usable_size(memory)); }

void* taken(void* memory, const void* site) {
  auto& counters = mpilab_counters;
  counters.heap += size_of(memory);
  counters.most_heap = std::max(counters.most_heap, counters.heap);
  if (size_of(memory) > counters.largest) {
    counters.largest = size_of(memory);
    counters.largest_site = site;
  }
  return memory;
}

void* given_back(void* memory) {
  mpilab_counters.heap -= size_of(memory);
  return memory;
}

}  // namespace

#define CALLER __builtin_return_address(0)

// NOLINTBEGIN: the compiler and the linker set these names, and the calls are the program's own.
extern "C" {

void __sanitizer_cov_trace_pc() { ++mpilab_counters.blocks; }

void* __wrap_malloc(std::size_t bytes) { return taken(std::malloc(bytes), CALLER); }
void* __wrap_calloc(std::size_t count, std::size_t each) {
  return taken(std::calloc(count, each), CALLER);
}
void* __wrap_realloc(void* memory, std::size_t bytes) {
  return taken(std::realloc(given_back(memory), bytes), CALLER);
}
void* __wrap_aligned_alloc(std::size_t alignment, std::size_t bytes) {
  return taken(std::aligned_alloc(alignment, bytes), CALLER);
}
int __wrap_posix_memalign(void** memory, std::size_t alignment, std::size_t bytes) {
  const int error = posix_memalign(memory, alignment, bytes);
  if (error == 0) taken(*memory, CALLER);
  return error;
}
void __wrap_free(void* memory) { std::free(given_back(memory)); }

// new, new[], and delete and delete[] with and without a size
void* __wrap__Znwm(std::size_t bytes) { return taken(::operator new(bytes), CALLER); }
void* __wrap__Znam(std::size_t bytes) { return taken(::operator new[](bytes), CALLER); }
void __wrap__ZdlPv(void* memory) { ::operator delete(given_back(memory)); }
void __wrap__ZdaPv(void* memory) { ::operator delete[](given_back(memory)); }
void __wrap__ZdlPvm(void* memory) { ::operator delete(given_back(memory)); }
void __wrap__ZdaPvm(void* memory) { ::operator delete[](given_back(memory)); }

}  // extern "C"
// NOLINTEND
