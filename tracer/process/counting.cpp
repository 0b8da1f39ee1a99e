// Passes on to the log what a program has counted of its own work and memory.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <vector>

#include "tracer/process/process.hpp"
#include "tracer/recorder/host.hpp"
#include "tracer/usage/usage.hpp"

namespace mpilab::tracer {
namespace {

const Counters* counters = nullptr;
std::uintptr_t deepest_stack = 0;

/// A global array is often far larger than the part in use, so only pages with data count.
std::uint64_t global_bytes() {
  const auto page = static_cast<std::size_t>(getpagesize());
  std::span<const std::byte> data = process::program_data();
  data = data.subspan(std::min(data.size(), -std::bit_cast<std::uintptr_t>(data.data()) % page));
  if (data.size() < page) return 0;
  std::vector<unsigned char> present(data.size() / page);
  mincore(const_cast<std::byte*>(data.data()), present.size() * page, present.data());
  std::uint64_t bytes = 0;
  for (std::size_t index = 0; index < present.size(); ++index) {
    const auto holds_data = [](std::byte value) { return value != std::byte{}; };
    if (present[index] % 2 == 1 &&
        std::ranges::any_of(data.subspan(index * page, page), holds_data)) {
      bytes += page;
    }
  }
  return bytes;
}

}  // namespace

bool process::start_counting() {
  counters = find_counters();
  return counters != nullptr;
}

std::uint64_t host::work() {
  if (counters == nullptr) return 0;
  static const bool on_main_stack = gettid() == getpid();
  if (on_main_stack) {
    const auto depth = std::bit_cast<std::uintptr_t>(__libc_stack_end) -
                       std::bit_cast<std::uintptr_t>(__builtin_frame_address(0));
    deepest_stack = std::max(deepest_stack, depth);
  }
  return counters->blocks;
}

void process::note_usage(Header& header) {
  if (counters == nullptr) return;
  header.work = counters->blocks - header.spun;
  header.memory = static_cast<std::uint64_t>(counters->most_heap) + deepest_stack + global_bytes();
  header.memory_site = std::bit_cast<std::uintptr_t>(counters->largest_site);
}

}  // namespace mpilab::tracer
