// Handlers of the calls that start, time and end a rank.
//
// The launcher sets MPILAB_TRACE_DIR (where the logs go), MPILAB_TRACE_LIMIT (bytes for each log),
// MPILAB_TRACE_SYNC_SENDS and MPILAB_TRACE_SYNC_COLLECTIVES (0 or 1). Without the first, nothing is
// recorded. With MPILAB_TRACE_FINALIZE, the grader tries whether only MPI_Finalize is missing. A
// file order-RANK in the folder is for steering.hpp. MPILAB_TRACE_VALUES is the number of buffers
// whose first values each rank keeps.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <ranges>

#include "tracer/recorder/handlers.hpp"
#include "tracer/recorder/unreceived.hpp"

namespace mpilab::tracer {
namespace {

std::size_t setting(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? 0 : std::strtoull(text, nullptr, 10);
}

void set_mark(std::uint32_t bit) {
  if (recorder() != nullptr) recorder()->pulse().marks |= bit;
}

void finalize_if_forgotten() {
  if ((recorder()->pulse().marks & (mark::finalized | mark::aborted | mark::failed)) == 0) {
    MPI_Finalize();
  }
}

void start_recording(Invocation& call, Nanoseconds begin, bool threaded) {
  Recorder& self = *recorder();
  self.sync_sends = setting("MPILAB_TRACE_SYNC_SENDS") != 0;
  self.sync_collectives = setting("MPILAB_TRACE_SYNC_COLLECTIVES") != 0;
  set_mark(threaded ? mark::threaded : 0);
  host::attach(self.log.header());
  if (setting("MPILAB_TRACE_FINALIZE") != 0) static_cast<void>(std::atexit(finalize_if_forgotten));

  call.enter(call.caller());
  catch_fatal_errors();
  Entry entry{call};
  entry.add(add_first_communicators());
  self.log[0].begin = begin;
  entry.finish(MPI_SUCCESS);
  std::atomic_ref{self.log.header().magic}.store(log_magic, std::memory_order_release);
  host::started();
}

/// MPI_Finalize begins by running these callbacks. What they call is the program's own doing.
void delete_attributes_of_self() {
  Recorder& self = *recorder();
  Invocation* const finalizing = self.current;
  self.pulse().inside = 0;
  self.thread_inside = std::thread::id{};
  for (const int key : std::exchange(self.self_attributes, {}) | std::views::reverse) {
    void* value = nullptr;
    int present = 0;
    self.asking = true;
    PMPI_Comm_get_attr(MPI_COMM_SELF, key, static_cast<void*>(&value), &present);
    self.asking = false;
    if (present != 0) PMPI_Comm_delete_attr(MPI_COMM_SELF, key);
  }
  finalizing->enter(finalizing->caller());
}

}  // namespace

bool open_log(int rank) {
  const char* folder = std::getenv("MPILAB_TRACE_DIR");
  if (folder == nullptr || recorder() != nullptr) return false;
  try {
    // Never deleted: a static object's destructor may be the one that calls MPI_Finalize.
    recorder() = new Recorder{folder, rank, setting("MPILAB_TRACE_LIMIT")};
    if (const std::size_t most = setting("MPILAB_TRACE_VALUES"); most > 0) {
      recorder()->glimpses.open(std::string{folder} + '/' + values_name(rank), most);
    }
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "mpilab: cannot trace: %s\n", error.what()));
    return false;
  }
  std::ifstream order{std::string{folder} + "/order-" + std::to_string(rank)};
  recorder()->steering.read(order);
  return true;
}

namespace handlers {

int initialise(Invocation& call, int required, const int* provided) {
  const Nanoseconds begin = host::now();
  host::initialising();
  const int result = call();
  if (result != MPI_SUCCESS || recorder() != nullptr || host::is_spawned()) return result;
  if (std::getenv("MPILAB_TRACE_DIR") != nullptr) prepare_to_discard();
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (!open_log(rank)) return result;
  recorder()->allows_threads = provided != nullptr && *provided >= MPI_THREAD_SERIALIZED;
  start_recording(call, begin, required == MPI_THREAD_MULTIPLE);
  return result;
}

int set_attribute(Invocation& call, MPI_Comm comm, int key) {
  if (comm == MPI_COMM_SELF) {
    std::erase(recorder()->self_attributes, key);
    recorder()->self_attributes.push_back(key);
  }
  return call();
}

int finalize(Invocation& call) {
  if (recorder() != nullptr && (recorder()->pulse().marks & mark::finalized) == 0) {
    host::catch_up();
    recorder()->log.header().finalizing = host::now();
  }
  if (call.recorded) delete_attributes_of_self();
  if (!call.recorded) {
    set_mark(mark::finalized);
    discard_unreceived();
    return call();
  }
  Recorder& self = *recorder();
  Entry entry{call};
  self.windows.note_unfinished(call);
  self.requests.note_leftovers();
  if (host::frees_handles()) self.handles.note_leaks();
  self.buffers.give_back_all();
  set_mark(mark::finalized);
  entry.publish();
  self.requests.finish_barriers(0);
  discard_unreceived();
  for (MPI_Errhandler& handler : self.fatal_handlers) {
    if (word(handler) != 0) PMPI_Errhandler_free(&handler);
  }
  const int result = entry.finish(entry.run());
  set_mark(mark::shut_down);
  return result;
}

// MPICH 5 may return before the launcher kills the rank, whose log must end here.
int abort_job(Invocation& call, int code) {
  if (recorder() != nullptr) recorder()->log.header().code = code;
  set_mark(mark::aborted);
  if (call.recorded) Entry{call}.publish();
  const int result = call();
  if (recorder() != nullptr) std::_Exit(code);
  return result;
}

}  // namespace handlers
}  // namespace mpilab::tracer

extern "C" double MPI_Wtime() {
  using namespace mpilab::tracer;
  static constexpr Function about{"MPI_Wtime", "", Trace::recorded, Call::Wtime};
  const auto nothing = []() -> int { return MPI_SUCCESS; };
  Invocation call{about, MPILAB_CALLER, nullptr, nothing};
  if (!call.recorded) return PMPI_Wtime();
  Entry entry{call};
  const double seconds = PMPI_Wtime();
  entry.finish_poll(MPI_SUCCESS);
  return seconds;
}
