// Notes how a rank ends when it does not end through MPI: by a signal, or by exit().
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "tracer/process/process.hpp"
#include "tracer/recorder/handlers.hpp"

namespace mpilab::tracer::process {
namespace {

// SIGTERM and SIGINT are left out: with them a launcher ends the ranks that did nothing wrong.
constexpr std::array fatal_signals{SIGSEGV, SIGBUS,  SIGFPE,  SIGILL, SIGABRT,
                                   SIGTRAP, SIGXCPU, SIGXFSZ, SIGSYS};

struct Watched {
  Header* header = nullptr;
  pid_t process = 0;  ///< A forked child shares the log, but is not the rank.
  std::array<struct sigaction, NSIG> earlier_actions{};
  std::array<char, 65536> stack{};  ///< For when the rank's own stack has overflowed.
};

Watched watched;
[[gnu::tls_model("initial-exec")]] thread_local const Invocation* early_call = nullptr;

bool is_rank() { return watched.header != nullptr && getpid() == watched.process; }

void on_signal(int number, siginfo_t* info, void* /*context*/) {
  sigaction(number, &watched.earlier_actions[static_cast<std::size_t>(number)], nullptr);
  if (is_rank() && watched.header->signal == 0) {
    watched.header->signal = number;
    watched.header->crash_site = program_frames(watched.header->modules.front());
    note_arguments();
  }
  // A faulting instruction runs again and reaches the earlier handler with its details intact.
  const bool repeats = info->si_code > 0 && (number == SIGSEGV || number == SIGBUS ||
                                             number == SIGFPE || number == SIGILL);
  if (!repeats) {
    static_cast<void>(raise(number));
  }
}

/// MPI ends a rank that calls it before MPI_Init. Only the launcher can tell that rank's number.
void note_early_call() {
  const Invocation* call = std::exchange(early_call, nullptr);
  const char* rank = nullptr;
  for (const char* name : {"PMI_RANK", "PMIX_RANK", "OMPI_COMM_WORLD_RANK", "SLURM_PROCID"}) {
    if (rank == nullptr) rank = std::getenv(name);
  }
  if (call == nullptr || call->function.name.starts_with("MPI_Init") || rank == nullptr ||
      !open_log(std::atoi(rank))) {
    return;
  }
  Header& header = recorder()->log.header();
  describe_modules(header);
  header.call.assign(call->function.name);
  header.call_site = program_frames(header.modules.front())[0];
  header.pulse.marks = mark::early;
  header.magic = log_magic;
  watched.header = &header;
  watched.process = getpid();
}

void note_exit(int status, void* /*unused*/) {
  note_early_call();
  if (is_rank() && (watched.header->pulse.marks & mark::aborted) == 0) {
    watched.header->code = status;
    note_usage(*watched.header);
    watched.header->pulse.marks |= mark::exited;
  }
}

/// Registered before anything of the program's, so that it runs after all of its destructors.
[[gnu::constructor]] void watch_for_exit() { on_exit(note_exit, nullptr); }

}  // namespace

void watch_for_ending(Header& header) {
  early_call = nullptr;
  watched.header = &header;
  watched.process = getpid();

  stack_t stack{};
  if (sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_DISABLE) != 0) {
    stack = {.ss_sp = watched.stack.data(), .ss_flags = 0, .ss_size = watched.stack.size()};
    sigaltstack(&stack, nullptr);
  }
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int number : fatal_signals) {
    struct sigaction& earlier = watched.earlier_actions.at(static_cast<std::size_t>(number));
    sigaction(number, nullptr, &earlier);
    if (earlier.sa_handler != SIG_IGN) {
      sigaction(number, &action, nullptr);
    }
  }
}

}  // namespace mpilab::tracer::process

void mpilab::tracer::host::before_init(const Invocation* call, bool begins) {
  if (process::early_call == (begins ? nullptr : call))
    process::early_call = begins ? call : nullptr;
}

/// This skips the exit handlers, and the launcher's status may be that of a rank that it killed.
extern "C" [[gnu::visibility("default")]] void _exit(int status) {
  mpilab::tracer::process::note_exit(status, nullptr);
  for (;;) syscall(SYS_exit_group, status);
}
