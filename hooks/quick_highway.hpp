#pragma once

// When Highway 1.0's shared library is loaded, it spends 6 ms measuring a timer that only its own
// benchmarks use. A program that includes this in one of its files answers in the library's place.

#include <cstdint>

namespace hwy::platform {

// NOLINTNEXTLINE(readability-identifier-naming): the name is Highway's.
[[gnu::used]] inline std::uint64_t TimerResolution() { return 1; }

}  // namespace hwy::platform
