// Overhears the program freeing memory that MPI has on loan.
#include <malloc.h>

#include "tracer/checks/checks.hpp"

namespace mpilab::tracer {
namespace {

void before_free(void* address) {
  if (address == nullptr || process::header_of_this_thread() == nullptr ||
      !recorder()->buffers.has_loans()) {
    return;
  }
  checks::outside_mpi([&](Recorder& self) {
    self.buffers.freed({word(address), word(address) + word(malloc_usable_size(address))});
  });
}

/// Finding the next definition may itself free memory, which is then lost.
template <typename Function>
Function* next_of(Function*& next, const char* name) {
  static bool finding = false;
  if (next == nullptr && !std::exchange(finding, true)) {
    next = process::next_definition<Function>(name);
    finding = false;
  }
  return next;
}

}  // namespace

void checks::freed(const void* address, std::size_t bytes) {
  outside_mpi(
      [&](Recorder& self) { self.buffers.freed({word(address), word(address) + word(bytes)}); });
}

}  // namespace mpilab::tracer

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
extern "C" void free(void* address) noexcept {
  static void (*next)(void*) = nullptr;
  mpilab::tracer::before_free(address);
  if (mpilab::tracer::next_of(next, "free") != nullptr) next(address);
}

extern "C" void* realloc(void* address, std::size_t bytes) noexcept {
  static void* (*next)(void*, std::size_t) = nullptr;
  mpilab::tracer::before_free(address);
  return mpilab::tracer::next_of(next, "realloc") != nullptr ? next(address, bytes) : nullptr;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
