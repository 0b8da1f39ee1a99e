// The clock, and two things that the C library lets the tracer overhear: MPI giving up the
// processor because it has nothing to do, and the program asking for the time.
#include "tracer/recorder/host.hpp"

#include <sched.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <ctime>
#include <filesystem>

#include "tracer/checks/checks.hpp"
#include "tracer/process/process.hpp"

namespace mpilab::tracer {
namespace {

struct ThreadState {
  Header* header = nullptr;
  std::uint64_t clock_reads = 0;
  std::uint64_t wall_clock_reads = 0;
  std::uintmax_t threads_at_start = 0;
};

// A preloaded library may use the fast model, which also never allocates.
[[gnu::tls_model("initial-exec")]] thread_local ThreadState this_thread;
std::uintmax_t threads_before_init = 1;

int real_clock_gettime(clockid_t clock, timespec* time) {
  static auto* const next = process::next_definition<int(clockid_t, timespec*)>("clock_gettime");
  return next(clock, time);
}

Nanoseconds read_clock(clockid_t clock) {
  timespec time{};
  real_clock_gettime(clock, &time);
  return static_cast<Nanoseconds>(time.tv_sec * 1'000'000'000 + time.tv_nsec);
}

/// The folder has a link for each thread, and two more.
std::uintmax_t count_threads() {
  std::error_code unknown;
  return std::filesystem::hard_link_count("/proc/self/task", unknown) - 2;
}

void note_idle() {
  if (this_thread.header != nullptr && this_thread.header->pulse.inside != 0) {
    ++this_thread.header->pulse.idle_polls;
  }
}

void note_clock_read(bool is_wall_clock = true) {
  if (this_thread.header != nullptr && this_thread.header->pulse.inside == 0) {
    ++this_thread.clock_reads;
    this_thread.wall_clock_reads += is_wall_clock ? 1 : 0;
  }
}

}  // namespace

Header* process::header_of_this_thread() { return this_thread.header; }
std::uint64_t process::clock_reads() { return this_thread.clock_reads; }
std::uint64_t process::wall_clock_reads() { return this_thread.wall_clock_reads; }
Nanoseconds process::cpu_time() { return read_clock(CLOCK_THREAD_CPUTIME_ID); }
bool process::has_own_threads() { return count_threads() > this_thread.threads_at_start; }
int process::yield_unheard() { return static_cast<int>(syscall(SYS_sched_yield)); }

Recorder*& recorder() {
  static Recorder* instance = nullptr;
  return instance;
}

Nanoseconds host::now() { return read_clock(CLOCK_MONOTONIC); }

void host::catch_up() {}

std::uint64_t host::site(const void* caller) {
  const auto address = std::bit_cast<std::uintptr_t>(caller);
  const auto holds_it = [&](const Module& m) { return m.begin < address && address <= m.end; };
  Header& header = recorder()->log.header();
  const std::uint64_t line = process::is_python() ? process::python_site(header) : 0;
  if (line != 0) return line;
  if (std::ranges::any_of(header.modules, holds_it)) return address;
  const std::uint64_t frame = process::program_frames(header.modules.front(), 1)[0];
  return frame != 0 ? frame : address;
}

Stack host::stack() { return process::program_frames(recorder()->log.header().modules.front()); }

bool host::is_spawned() {
  MPI_Comm parent{};
  PMPI_Comm_get_parent(&parent);
  return parent != MPI_COMM_NULL;
}

bool host::frees_handles() { return !process::is_python(); }

bool host::has_threads() { return threads_before_init > 1 || process::has_own_threads(); }

bool host::on_stack(std::int64_t address, const void* frame) {
  static const bool on_main_stack = gettid() == getpid();
  return on_main_stack && !recorder()->shared_by_threads && word(frame) <= address &&
         address < word(__libc_stack_end);
}

void host::initialising() { threads_before_init = count_threads(); }

void host::attach(Header& header) {
  this_thread.header = &header;
  this_thread.threads_at_start = count_threads();
  process::describe_modules(header);
  if (!process::start_counting()) process::start_core_clock(header);
  checks::attach();
  process::watch_for_ending(header);
  process::force_yields_if_needed(header);
}

void host::started() {}

}  // namespace mpilab::tracer

using namespace mpilab::tracer;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
extern "C" {

int sched_yield() noexcept {
  note_idle();
  return process::yield_unheard();
}

// MPICH 5 idles with this.
int usleep(useconds_t microseconds) {
  static auto* const next = process::next_definition<int(useconds_t)>("usleep");
  note_idle();
  return next(microseconds);
}

int clock_gettime(clockid_t clock, timespec* time) noexcept {
  note_clock_read(clock != CLOCK_THREAD_CPUTIME_ID && clock != CLOCK_PROCESS_CPUTIME_ID);
  return real_clock_gettime(clock, time);
}

int gettimeofday(timeval* time, void* zone) noexcept {
  static auto* const next = process::next_definition<int(timeval*, void*)>("gettimeofday");
  note_clock_read();
  return next(time, zone);
}

time_t time(time_t* result) noexcept {
  static auto* const next = process::next_definition<time_t(time_t*)>("time");
  note_clock_read();
  return next(result);
}

clock_t clock() noexcept {
  static auto* const next = process::next_definition<clock_t()>("clock");
  note_clock_read(false);
  return next();
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
