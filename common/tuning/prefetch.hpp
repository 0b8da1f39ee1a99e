#pragma once

#include <cstdint>

namespace mpilab {

/// Asks for the memory a page further on. A processor's own prefetcher stops at the end of each
/// page, and a mapped file's pages are small. An address past the end is harmless.
inline void prefetch_ahead(const void* position) {
  __builtin_prefetch(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(position) + 4096));
}

/// The same, for a loop that goes backwards.
inline void prefetch_behind(const void* position) {
  __builtin_prefetch(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(position) - 2048));
}

}  // namespace mpilab
