// SimGrid calls this file's main once for each rank. It loads the program and runs that.
//
//   smpimain libmpilab_simulator.so SETTINGS... PLATFORM +shared|+private +PROGRAM +ARGS...
//
// The + keeps SimGrid from taking an argument such as --help for its own. With `private` each rank
// loads a copy of the program, and so has global variables of its own.
#include "simulator/rank.hpp"

#include <dlfcn.h>
#include <link.h>
#include <mpi.h>
#include <simgrid/actor.h>
#include <simgrid/engine.h>

#include <exception>
#include <filesystem>
#include <fstream>
#include <map>
#include <utility>
#include <vector>

#include "hooks/simgrid/internals.hpp"
#include "tracer/process/process.hpp"
#include "tracer/usage/usage.hpp"

namespace mpilab::simulator {
namespace {

using Main = int(int, char**, char**);

std::map<sg_actor_t, Rank> ranks;

Main* load(const std::string& program, bool privately, Rank& rank) {
  const std::string file = privately ? program + '.' + std::to_string(rank.number) : program;
  if (privately) std::filesystem::copy_file(program, file);
  // Deep binding makes the program find this library's functions before SimGrid's and libc's.
  void* loaded = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
  if (loaded == nullptr) end_job(1, dlerror());
  if (privately) std::filesystem::remove(file);
  link_map* place = nullptr;
  dlinfo(loaded, RTLD_DI_LINKMAP, static_cast<void*>(&place));
  rank.program = program;
  rank.program_start = place->l_addr;
  return reinterpret_cast<Main*>(dlsym(loaded, "main"));
}

void note_ending(const Rank& rank) {
  if (tracer::Header* header = tracer::process::header_of_this_thread()) {
    header->code = rank.status;
    header->pulse.marks |= tracer::mark::exited;
  }
  int initialized = 0;
  int finalized = 0;
  PMPI_Initialized(&initialized);
  PMPI_Finalized(&finalized);
  if (initialized == 0 || finalized != 0) return;
  if (std::getenv("MPILAB_FINALIZE") != nullptr) {  // The grader has charged for that slip.
    PMPI_Finalize();
  } else {
    end_job(rank.status, "rank " + std::to_string(rank.number) + " exited with status " +
                             std::to_string(rank.status) + " and never called MPI_Finalize");
  }
}

/// Tells MPILAB_END_TIMES, if that names a file, in how many nanoseconds the rank was done.
/// SimGrid's clock runs only from MPI_Init to MPI_Finalize, so the work outside is added here.
class Stopwatch {
 public:
  Stopwatch() {
    if (counters_ == nullptr) return;
    at_start_ = at_init_ = counters_->last_reading = counters_->blocks;
    counters_->next_reading = &at_init_;
  }

  void stop() {
    const char* file = std::getenv("MPILAB_END_TIMES");
    if (counters_ == nullptr || file == nullptr) return;
    counters_->next_reading = nullptr;
    const std::uint64_t after = counters_->blocks - counters_->last_reading;
    counters_->last_reading = counters_->blocks;
    const auto inside = static_cast<std::uint64_t>(simgrid_get_clock() * 1e9);
    std::ofstream{file, std::ios::app} << at_init_ - at_start_ + inside + after << '\n';
  }

 private:
  tracer::Counters* counters_ = tracer::find_counters();
  std::uint64_t at_start_ = 0;
  std::uint64_t at_init_ = 0;
};

int run_rank(std::vector<char*> words) {
  if (words.empty()) return 0;  // the caller only wants the platform checked
  if (ranks.empty()) watch_for_failure();
  Rank& rank = ranks[sg_actor_self()];
  rank.number = rank_of_actor();
  initstate_r(1, rank.random_state.data(), rank.random_state.size(), &rank.random);

  for (char*& word : words) ++word;
  const int argc = static_cast<int>(words.size()) - 1;
  words.push_back(nullptr);
  Stopwatch stopwatch;
  try {
    if (setjmp(rank.on_exit) == 0) {
      Main* program = load(words[1], std::string(words[0]) == "private", rank);
      rank.status = program(argc, &words[1], environ);
    }
  } catch (const std::exception& error) {
    std::fprintf(stderr, "uncaught exception: %s\n", error.what());
    std::abort();
  }
  note_ending(rank);
  stopwatch.stop();
  return rank.status;
}

}  // namespace

Rank* this_rank() {
  const auto found = ranks.find(sg_actor_self());
  return found == ranks.end() ? nullptr : &found->second;
}

}  // namespace mpilab::simulator

int main(int argc, char** argv) { return mpilab::simulator::run_rank({argv + 1, argv + argc}); }
