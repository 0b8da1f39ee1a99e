// How long a rank has been ready to run while something else had its core. Linux counts that.
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <optional>

#include "tracer/process/process.hpp"
#include "tracer/recorder/host.hpp"

namespace mpilab::tracer {
namespace {

// A reading costs about a microsecond, so they are frequent only while ranks take turns.
constexpr Nanoseconds period_alone = 500'000;
constexpr Nanoseconds period_crowded = 20'000;
// A loop that reads the time of day so often ends on time, whether it has a core or not.
constexpr std::uint64_t least_reads_of_a_spin = 200;
constexpr Nanoseconds most_between_reads = 5000;

struct Reading {
  Nanoseconds time = 0;
  Nanoseconds queued = 0;
  std::uint64_t clock_reads = 0;
};

int schedstat = -1;
Reading latest;
Nanoseconds period = 0;
Nanoseconds delayed = 0;  // The time in the queue that has held the rank up.
std::uint64_t wtime_calls = 0;

/// The file has the time on a core, the time in the queue for one, and the number of turns.
std::optional<Nanoseconds> read_queued() {
  std::array<char, 80> text{};
  char* rest = nullptr;
  if (pread(schedstat, text.data(), text.size() - 1, 0) <= 0 ||
      std::strtoull(text.data(), &rest, 10) == 0) {
    return {};
  }
  return std::strtoull(rest, nullptr, 10);
}

void take_reading(Nanoseconds now) {
  const Reading before = latest;
  latest = {now, read_queued().value_or(before.queued), wtime_calls + process::wall_clock_reads()};
  const Nanoseconds queued = latest.queued - before.queued;
  const Nanoseconds passed = now - before.time;
  const std::uint64_t reads = latest.clock_reads - before.clock_reads;
  period = queued == 0 ? period_alone : period_crowded;
  if (reads < least_reads_of_a_spin || reads * most_between_reads + queued < passed) {
    delayed += queued;
  } else if (Header* header = process::header_of_this_thread();
             header != nullptr && 4 * queued > passed) {
    header->pulse.marks |= mark::spins_on_clock;
  }
}

}  // namespace

void process::start_core_clock(Header& header) {
  schedstat = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
  if (read_queued()) header.pulse.marks |= mark::sees_cores;
}

std::uint32_t host::queued(Nanoseconds now, Call call) {
  if (call == Call::Wtime) {
    ++wtime_calls;
  } else if (now - latest.time >= period) {
    take_reading(now);
  }
  return static_cast<std::uint32_t>(delayed / 1000);
}

}  // namespace mpilab::tracer
