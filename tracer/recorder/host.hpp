// What the recorder needs from the place where a rank runs.
//
// process/ and checks/ provide it for a rank that is a process. simulator/recorder_host.cpp
// provides it for ranks that share one process and a simulated clock.
#pragma once

#include <span>

#include "tracer/log_format.hpp"

namespace mpilab::tracer {

struct Data;
struct Datatype;
class Invocation;
struct Range;
struct Recorder;

/// This rank's. Null before MPI_Init, and where no log was asked for.
Recorder*& recorder();

}  // namespace mpilab::tracer

namespace mpilab::tracer::host {

/// A clock that all ranks share. It is also read just before MPI_Init.
Nanoseconds now();

/// Brings that clock up to date as a call begins. A simulated one has yet to pay for the work.
void catch_up();
/// The microseconds that the rank has waited for a core, or nearly. Only with mark::sees_cores.
std::uint32_t queued(Nanoseconds now, Call call);

/// The basic blocks that the program has run, or 0 if it does not count them.
std::uint64_t work();

/// Where the program made a call that came from `caller`, which may lie in a language's binding.
std::uint64_t site(const void* caller);
/// Where the program's own code is now.
Stack stack();

/// Called as a call before MPI_Init begins and ends. MPI may end the rank in between.
void before_init(const Invocation* call, bool begins);

/// Called just before MPI_Init.
void initialising();
/// Called after MPI_Init. Fills in the modules, and from then on how the rank idles and ends.
void attach(Header& header);

/// Called once the log is whole, just before MPI_Init returns.
void started();

/// Called with true before a call that may block, and with false once any call has returned.
void may_block(bool inside);

/// Called after each poll that changed nothing. `repeated` is false for the first of its kind.
void polled(const Record& poll, Nanoseconds begin, bool repeated);

/// Whether another job has started this one, whose ranks would take that one's logs.
bool is_spawned();
/// False in a language that collects its garbage, where a handle left over is no fault.
bool frees_handles();
/// Whether the program has threads besides the one that calls MPI.
bool has_threads();
/// Whether the address lies in a frame that led to this one.
bool on_stack(std::int64_t address, const void* frame);

// These know something only of a program that was built to be checked.

/// Holds a buffer at `base` against its allocation and its C type. False if it must not be read.
bool examine(const Invocation& call, const Data& data, const Datatype& type, std::int64_t base);
/// The same for `count` requests or statuses.
void examine_array(const Invocation& call, std::string_view what, std::span<const std::byte> bytes,
                   std::size_t count);
/// Called when the outermost call returns.
void call_ended();
/// Whether the variable or allocation no longer exists.
bool is_gone(const Range& range);
/// With 1, tells the recorder from now on when the program touches these bytes. -1 undoes that.
void watch(std::span<const Range> ranges, int change);

}  // namespace mpilab::tracer::host
