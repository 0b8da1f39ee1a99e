// What can be known of a program's memory: from the C library, and if the program was built to be
// checked, from AddressSanitizer and the compiler. mpilab/build/wrappers.py has those flags.
#pragma once

#include "tracer/process/process.hpp"
#include "tracer/recorder/recorder.hpp"

namespace mpilab::tracer::checks {

/// Starts to hear of what AddressSanitizer frees and reports.
void attach();
/// Whether the address is that of a live allocation.
bool is_allocation(Word address);
/// Whether it lies on the stack or in a global variable.
bool is_variable(Word address);

/// Notes a datatype that does not fit what the buffer points to.
void examine_c_type(const Invocation& call, const Data& data, const Datatype& type);
/// The buffer as the source spells it, if that is known.
std::string_view expression_of(const Data& data);

void freed(const void* address, std::size_t bytes);

/// Runs `action` with the recorder, if the program's own code is running on the thread that calls
/// MPI. Meanwhile the rank counts as inside MPI, so that the action cannot come back here.
void outside_mpi(const auto& action) {
  Header* header = process::header_of_this_thread();
  if (header == nullptr || header->pulse.inside != 0) return;
  Recorder& self = *recorder();
  if (self.shared_by_threads || self.log.full() ||
      (header->pulse.marks & mark::other_threads) != 0) {
    return;
  }
  header->pulse.inside = 1;
  action(self);
  header->pulse.inside = 0;
}

}  // namespace mpilab::tracer::checks
