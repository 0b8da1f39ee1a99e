// The parts of the recorder that need a rank to be a Linux process with the library preloaded.
#pragma once

#include <dlfcn.h>

#include <cstdint>
#include <span>

#include "tracer/log_format.hpp"

extern "C" void* __libc_stack_end;  // NOLINT: glibc's name for where the main stack begins.

namespace mpilab::tracer::process {

/// This rank's header. Null before MPI_Init, and on every thread but the one that called it.
Header* header_of_this_thread();

/// How often the program itself, not MPI, has asked for the time.
std::uint64_t clock_reads();
/// The same without the clocks of processor time.
std::uint64_t wall_clock_reads();
Nanoseconds cpu_time();
/// Whether more threads run than did just after MPI_Init, which starts MPI's own.
bool has_own_threads();

/// Lists the program and its libraries, and notes any of them that imports a PMPI_ function.
void describe_modules(Header& header);
/// The program's global variables.
std::span<const std::byte> program_data();

/// The innermost `most` calls on the stack that lie in the program's own code.
Stack program_frames(const Module& program, std::size_t most = Stack{}.size());

bool is_python();
/// The line that a Python program is at, or 0.
std::uint64_t python_site(Header& header);

/// Sets mark::sees_cores if the system tells how long a thread waits for one.
void start_core_clock(Header& header);

/// False unless the program was built to count its work.
bool start_counting();
/// Does nothing unless the program counts its work and memory.
void note_usage(Header& header);

/// From now on a fatal signal or an exit is noted in the header.
void watch_for_ending(Header& header);

/// Tries whether this MPI yields when idle. If not, the rank is from now on made to.
void force_yields_if_needed(Header& header);
/// Yields for such an MPI, after a poll that found nothing, and says whether it did.
bool yield_after_poll();
/// Yields without counting it as a sign that MPI is idle.
int yield_unheard();

/// The definition that this library's own hides.
template <typename Function>
Function* next_definition(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace mpilab::tracer::process
