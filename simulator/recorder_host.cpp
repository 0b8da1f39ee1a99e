// What the tracer's recorder needs from a simulated rank.
#include <simgrid/actor.h>
#include <simgrid/engine.h>

#include <cmath>
#include <cstdlib>

#include "hooks/simgrid/internals.hpp"
#include "simulator/rank.hpp"
#include "tracer/process/process.hpp"
#include "tracer/recorder/host.hpp"
#include "tracer/recorder/recorder.hpp"

namespace mpilab::tracer {

Recorder*& recorder() {
  static Recorder* none = nullptr;
  simulator::Rank* rank = simulator::this_rank();
  return rank != nullptr ? rank->recorder : none;
}

Header* process::header_of_this_thread() {
  return recorder() != nullptr ? &recorder()->log.header() : nullptr;
}

/// It starts at 1 s, because the log takes 0 for "never".
Nanoseconds host::now() { return std::llround((1 + simgrid_get_clock()) * 1e9); }

void host::catch_up() { const simulator::OffTheClock paying; }
std::uint32_t host::queued(Nanoseconds /*now*/, Call /*call*/) { return 0; }

/// Counted work becomes simulated time, so the log need not have it.
std::uint64_t host::work() { return 0; }

std::uint64_t host::site(const void* caller) { return word(caller); }
Stack host::stack() { return {}; }

void host::before_init(const Invocation* /*call*/, bool /*begins*/) {}
void host::initialising() {}
bool host::is_spawned() { return false; }
bool host::frees_handles() { return true; }
bool host::has_threads() { return false; }
bool host::on_stack(std::int64_t /*address*/, const void* /*frame*/) { return false; }

// SimGrid cannot load a program that is built to be checked.
bool host::examine(const Invocation& /*call*/, const Data& /*data*/, const Datatype& /*type*/,
                   std::int64_t /*base*/) {
  return true;
}
void host::examine_array(const Invocation& /*call*/, std::string_view /*what*/,
                         std::span<const std::byte> /*bytes*/, std::size_t /*count*/) {}
void host::call_ended() {}
bool host::is_gone(const Range& /*range*/) { return false; }
void host::watch(std::span<const Range> /*ranges*/, int /*change*/) {}

void host::attach(Header& header) {
  const simulator::Rank& rank = *simulator::this_rank();
  header.pulse.marks |= mark::simulated;
  Module& program = header.modules.front();
  program.bias = program.begin = rank.program_start;
  program.end = UINT64_MAX;
  program.path.assign(rank.program);
}

/// Lets the other ranks start their logs before this one can fail.
void host::started() {
  const simulator::OffTheClock waiting;
  sg_actor_yield();
}

void host::may_block(bool /*inside*/) {}

void host::polled(const Record& /*poll*/, Nanoseconds /*begin*/, bool /*repeated*/) {}

}  // namespace mpilab::tracer
