#include "tracer/recorder/invocation.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "tracer/recorder/errors.hpp"
#include "tracer/recorder/recorder.hpp"

namespace mpilab::tracer {
namespace {

void write_fields(Note& note, Fields fields) {
  for (const Field& field : fields) {
    note.fields.append(std::string{field.name} + '=' + field.value + '\t');
  }
}

Note* new_note(std::string_view kind, const Stack& here, const Stack& earlier) {
  constexpr int most_of_a_kind = 8;
  int alike = 0;
  for (Note& each : recorder()->log.header().notes) {
    if (each.kind.view().empty()) {
      each.here = here;
      each.earlier = earlier;
      each.kind.assign(kind);
      return &each;
    }
    if (each.kind.view() == kind && (each.here == here || ++alike == most_of_a_kind)) break;
  }
  return nullptr;
}

/// Programs make these calls from any thread, whatever they have asked for.
bool only_asks(const Function& function) {
  constexpr std::array names{"MPI_Wtime",        "MPI_Comm_rank",      "MPI_Comm_size",
                             "MPI_Query_thread", "MPI_Is_thread_main", "MPI_Get_processor_name",
                             "MPI_Initialized",  "MPI_Finalized",      "MPI_Get_version"};
  return std::ranges::contains(names, function.name);
}

void count(const Invocation& call) {
  Recorder& self = *recorder();
  auto& tallies = self.log.header().tallies;
  const auto [known, is_new] = self.tallies.try_emplace(&call.function, nullptr);
  if (is_new && self.tallies.size() <= tallies.size()) {
    known->second = &tallies.at(self.tallies.size() - 1);
    known->second->site = call.site;
    known->second->name.assign(call.function.name);
  }
  if (known->second != nullptr) ++known->second->calls;
}

}  // namespace

void note(std::string_view kind, const Stack& here, const Stack& earlier, Fields fields) {
  if (Note* added = new_note(kind, here, earlier)) write_fields(*added, fields);
}

void withdraw_note(std::string_view kind, Origin earlier) {
  for (Note& each : recorder()->log.header().notes) {
    if (each.kind.view() == kind && each.earlier[0] == earlier.site) each.kind.assign("withdrawn");
  }
}

void Invocation::note(std::string_view kind, Fields fields, Origin earlier) const {
  if (Note* added = new_note(kind, {site}, {earlier.site})) {
    const std::string_view other = earlier.function != nullptr ? earlier.function->name : "";
    write_fields(*added, {{"call", function.name}, {"other", other}});
    write_fields(*added, fields);
  }
}

void Invocation::enter(const void* caller) {
  caller_ = caller;
  Recorder* self = recorder();
  if (self == nullptr) {
    host::before_init(this, true);
    return;
  }
  Header& header = self->log.header();
  const std::thread::id thread = std::this_thread::get_id();
  const bool is_main = thread == self->thread;
  if (!is_main && only_asks(function)) return;
  std::thread::id holder{};
  if ((!is_main && (header.pulse.marks & mark::threaded) != 0) ||
      (!self->thread_inside.compare_exchange_strong(holder, thread) && holder != thread)) {
    std::atomic_ref{header.pulse.marks} |= mark::other_threads;
    return;
  }
  if (holder == thread) return;
  self->shared_by_threads = self->shared_by_threads || !is_main;
  header.pulse.inside = 1;
  outermost_ = true;
  site = host::site(caller);
  header.call_site = site;
  header.call.assign(function.name);
  self->current = this;
  self->first_record = self->log.size();
  recorded = !self->log.full() && (header.pulse.marks & mark::shut_down) == 0;
  if (!recorded) return;
  if (!is_main && !self->allows_threads) note("wrong-thread", {});
  self->handles.check_arguments(*this);
  self->buffers.begin_call(*this);
  const bool makes_no_event = function.persistent && (function.name.ends_with("end_init") ||
                                                      function.call == Call::Recv_init);
  if (function.trace == Trace::counted || makes_no_event) count(*this);
}

Invocation::~Invocation() {
  Recorder* self = recorder();
  if (self == nullptr) host::before_init(this, false);
  if (self == nullptr || !outermost_) return;
  self->current = nullptr;
  self->log.header().call_site = 0;
  self->pulse().inside = 0;
  self->thread_inside.store({}, std::memory_order_release);
  host::may_block(false);
  host::call_ended();
}

int Invocation::operator()() {
  if (barrier_first != MPI_COMM_NULL) PMPI_Barrier(barrier_first);
  const int result = real_(state_);
  if (result != MPI_SUCCESS && recorded) note_returned_error(*this, result);
  return result;
}

}  // namespace mpilab::tracer
