// The standard functions that mean "this process" or "now". A program finds these first, so that
// they mean this rank and the simulated time.
#include <getopt.h>
#include <smpi/smpi_helpers_internal.h>

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <utility>

#include "simulator/rank.hpp"
#include "tracer/process/process.hpp"

using mpilab::simulator::Rank;
using mpilab::simulator::this_rank;

namespace {

std::chrono::nanoseconds simulated_time() {
  timespec time{};
  smpi_clock_gettime(CLOCK_MONOTONIC, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

/// Each rank starts at its first argument, wherever the rank before it stopped.
template <typename... Arguments>
int next_option(const char* function, Arguments... arguments) {
  if (Rank* rank = this_rank(); rank != nullptr && !std::exchange(rank->reads_options, true)) {
    optind = 0;
  }
  return mpilab::tracer::process::next_definition<int(Arguments...)>(function)(arguments...);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
extern "C" {

void exit(int status) noexcept {
  Rank* rank = this_rank();
  if (rank == nullptr) _exit(status);
  rank->status = status;
  std::longjmp(rank->on_exit, 1);
}

// Fortran's STOP and EXIT, which would reach the C library's exit and so end every rank.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
void _gfortran_stop_string(const char* /*text*/, std::size_t /*size*/, bool /*quiet*/) { exit(0); }
void _gfortran_stop_numeric(int status, bool /*quiet*/) { exit(status); }
void _gfortran_exit_i4(const int* status) { exit(status == nullptr ? 0 : *status); }
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)

// The other ranks write to the same standard streams.
int fclose(std::FILE* file) {
  static auto* const next = mpilab::tracer::process::next_definition<int(std::FILE*)>("fclose");
  return file == stdout || file == stderr ? std::fflush(file) : next(file);
}

void srand(unsigned seed) noexcept {
  if (this_rank() != nullptr) srandom_r(seed, &this_rank()->random);
}

int rand() noexcept {
  std::int32_t value = 0;
  if (Rank* rank = this_rank()) random_r(&rank->random, &value);
  return value;
}

void srandom(unsigned seed) noexcept { srand(seed); }
long random() noexcept { return rand(); }  // NOLINT(cert-msc30-c,cert-msc50-cpp)

void srand48(long seed) noexcept {
  if (this_rank() != nullptr) srand48_r(seed, &this_rank()->rand48);
}

double drand48() noexcept {
  double value = 0;
  if (Rank* rank = this_rank()) drand48_r(&rank->rand48, &value);
  return value;
}

long lrand48() noexcept {
  long value = 0;
  if (Rank* rank = this_rank()) lrand48_r(&rank->rand48, &value);
  return value;
}

int getopt(int argc, char* const* argv, const char* letters) noexcept {
  return next_option("getopt", argc, argv, letters);
}

// NOLINTNEXTLINE: what glibc calls getopt in a program that asks for strict POSIX.
int __posix_getopt(int argc, char* const* argv, const char* letters) noexcept {
  return next_option("__posix_getopt", argc, argv, letters);
}

int getopt_long(int argc, char* const* argv, const char* letters, const option* names,
                int* index) noexcept {
  return next_option("getopt_long", argc, argv, letters, names, index);
}

unsigned sleep(unsigned seconds) { return smpi_sleep(seconds); }
int usleep(useconds_t microseconds) { return smpi_usleep(microseconds); }
int nanosleep(const timespec* time, timespec* left) { return smpi_nanosleep(time, left); }
int gettimeofday(timeval* time, void* /*zone*/) noexcept {
  return smpi_gettimeofday(time, nullptr);
}
int clock_gettime(clockid_t clock, timespec* time) noexcept {
  return smpi_clock_gettime(clock, time);
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

std::chrono::steady_clock::time_point std::chrono::steady_clock::now() noexcept {
  return time_point(simulated_time());
}

std::chrono::system_clock::time_point std::chrono::system_clock::now() noexcept {
  return time_point(simulated_time());
}
