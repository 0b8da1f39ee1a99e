// A simulated rank. All ranks are coroutines of one process, so what a real rank keeps in its
// process is kept here.
#pragma once

#include <array>
#include <csetjmp>
#include <cstdint>
#include <cstdlib>
#include <string>

namespace mpilab::tracer {
struct Recorder;
}

namespace mpilab::simulator {

struct Rank {
  int number = 0;
  std::string program;
  std::uintptr_t program_start = 0;  ///< Where this rank's copy of it is loaded.
  tracer::Recorder* recorder = nullptr;
  std::jmp_buf on_exit{};  ///< Where exit() leads.
  int status = 0;
  random_data random{};
  std::array<char, 128> random_state{};  ///< The size that rand() uses, so the values are its own.
  drand48_data rand48{};
  bool reads_options = false;  ///< It has called getopt.
};

/// The rank that is running. Null before the simulation and after it.
Rank* this_rank();

/// Prints `error: REASON` and ends every rank.
[[noreturn]] void end_job(int status, const std::string& reason);

/// From now on a deadlock or a fatal signal ends the job, with a status that says so.
void watch_for_failure();

/// A message is about to go to `dest`, which may be waiting for it in a probe. For a negative
/// `dest`, any rank may be.
void announce_message(int dest);

}  // namespace mpilab::simulator
