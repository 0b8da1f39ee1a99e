// Tells a polling loop that goes nowhere from one that works, counts or has a deadline.
//
// A loop is judged in rounds of 10 ms or more. A round is futile if the program read no clock,
// did no work between its polls, has no thread at work beside it, and came back to a state that it
// has been in before: the same registers, stack and global variables. Only a message can then end
// the loop.
#include <sys/resource.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <bit>

#include "tracer/process/process.hpp"
#include "tracer/recorder/host.hpp"

namespace mpilab::tracer {
namespace {

constexpr Nanoseconds round_length = 10'000'000;
// What a loop may spend outside MPI and still count as doing nothing.
constexpr Nanoseconds free_per_poll = 300;
constexpr Nanoseconds free_per_sleep = 200'000;
constexpr Nanoseconds free_per_round = 100'000;
constexpr std::size_t most_bytes_hashed = std::size_t{256} << 10U;

// The registers that survive a call, by their DWARF numbers.
#if defined(__x86_64__)
constexpr std::array saved_registers{3, 6, 12, 13, 14, 15};
#elif defined(__aarch64__)
constexpr std::array saved_registers{19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29};
#else
constexpr std::array<int, 0> saved_registers{};
#endif

struct Fingerprint {
  std::uint64_t site = 0;
  std::uint64_t hash = 0;
  std::uintptr_t stack_begin = 0;
  std::uintptr_t stack_end = 0;

  void add(std::uint64_t value) { hash = (std::rotl(hash, 27) ^ value) * 0x9E37'79B9'7F4A'7C15; }

  /// Takes both ends of a long range, where the variables beside a large array are.
  void add(std::uintptr_t begin, std::uintptr_t end) {
    const std::size_t half = std::min(end - begin, most_bytes_hashed) / 2;
    add_words(begin, begin + half);
    add_words(end - half, end);
  }

  void add_words(std::uintptr_t begin, std::uintptr_t end) {
    for (std::uintptr_t word = begin & ~std::uintptr_t{7}; word < end; word += 8) {
      add(*std::bit_cast<const std::uint64_t*>(word));
    }
  }
};

_Unwind_Reason_Code visit_frame(_Unwind_Context* frame, void* argument) {
  auto& state = *static_cast<Fingerprint*>(argument);
  if (state.stack_begin == 0 && _Unwind_GetIP(frame) == state.site) {
    state.stack_begin = _Unwind_GetCFA(frame);
    for (const int number : saved_registers) {
      state.add(_Unwind_GetGR(frame, number));
    }
  }
  state.stack_end = std::max<std::uintptr_t>(state.stack_end, _Unwind_GetCFA(frame));
  return _URC_NO_REASON;
}

/// A hash of the program's state as it made the call at `site`.
std::uint64_t program_state(std::uint64_t site) {
  __builtin_unwind_init();  // Saves every register, so that the unwinder can find each.
  Fingerprint state{.site = site};
  _Unwind_Backtrace(visit_frame, &state);
  if (state.stack_begin != 0) {
    state.add(state.stack_begin, state.stack_end);
  }
  const auto data = std::bit_cast<std::uintptr_t>(process::program_data().data());
  state.add(data, data + process::program_data().size());
  return state.hash;
}

/// Running totals at the start of a round.
struct Usage {
  Nanoseconds time = 0;
  Nanoseconds cpu = 0;
  std::uint64_t sleeps = 0;
  std::uint64_t clock_reads = 0;

  static Usage at(Nanoseconds time) {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return {time, process::cpu_time(), static_cast<std::uint64_t>(usage.ru_nvcsw),
            process::clock_reads()};
  }
};

class LoopJudge {
 public:
  void polled(Pulse& pulse, const Record& poll, Nanoseconds begin, bool repeated) {
    if (!repeated || poll.call == Call::Wtime) {
      pulse.futile_since = 0;
      anchor_ = nullptr;
      due_ = poll.end + round_length;
      return;
    }
    ++polls_;
    between_polls_ += begin - last_return_;
    last_return_ = poll.end;
    // Rounds end at the same poll of a loop, so that its index is the same, unless that poll
    // no longer comes round.
    const bool anchor_lost = anchor_ == nullptr || anchor_->end + 10 * round_length < poll.end;
    if (poll.end >= due_ && (&poll == anchor_ || anchor_lost)) {
      end_round(pulse, poll);
    }
    if (process::yield_after_poll()) {
      last_return_ = host::now();  // That was no work of the program's.
    }
  }

 private:
  void end_round(Pulse& pulse, const Record& poll) {
    const Usage now = Usage::at(poll.end);
    const bool seen_before = remember(program_state(poll.site));
    const bool futile = anchor_ != nullptr && seen_before &&
                        now.clock_reads == start_.clock_reads && !worked(now) &&
                        !process::has_own_threads();
    if (futile != (pulse.futile_since != 0)) {
      pulse.futile_since = futile ? start_.time : 0;
      ++pulse.version;
    }
    pulse.futile_rounds += futile ? 1 : 0;

    anchor_ = &poll;
    last_return_ = host::now();
    start_ = Usage::at(last_return_);
    due_ = last_return_ + round_length;
    polls_ = 0;
    between_polls_ = 0;
  }

  /// Time between polls is work only as far as the rank had the processor.
  [[nodiscard]] bool worked(const Usage& now) const {
    const Nanoseconds allowed = free_per_round + polls_ * free_per_poll;
    return between_polls_ > allowed &&
           now.cpu - start_.cpu > allowed + (now.sleeps - start_.sleeps) * free_per_sleep;
  }

  bool remember(std::uint64_t state) {
    const bool known = std::ranges::contains(states_, state);
    if (!known) {
      states_.at(next_state_++ % states_.size()) = state;
    }
    return known;
  }

  const Record* anchor_ = nullptr;
  Usage start_;
  Nanoseconds due_ = 0;
  Nanoseconds last_return_ = 0;
  Nanoseconds between_polls_ = 0;
  std::uint64_t polls_ = 0;
  std::array<std::uint64_t, 64> states_{};
  std::size_t next_state_ = 0;
};

}  // namespace

void host::polled(const Record& poll, Nanoseconds begin, bool repeated) {
  static LoopJudge judge;
  if (Header* header = process::header_of_this_thread(); header != nullptr) {
    judge.polled(header->pulse, poll, begin, repeated);
  }
}

}  // namespace mpilab::tracer
