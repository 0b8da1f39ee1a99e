#include "common/mpi/session.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <string>
#include <vector>

#include "common/command/command_line.hpp"
#include "common/command/errors.hpp"

namespace mpilab {
namespace {

constexpr int failure_status = 1;
constexpr int usage_status = 2;
constexpr const char* out_of_memory = "there is not enough memory for this input";

void report(const std::exception& error) {
  const bool is_bad_alloc = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  std::string message = is_bad_alloc ? out_of_memory : error.what();
  // A file's name may hold a line break or a terminal escape.
  std::ranges::replace_if(message, [](unsigned char c) { return c < ' '; }, '?');
  fmt::print(stderr, "error: {}\n", message);
}

/// When Ctrl-C simply ends the ranks, MPICH's launcher often reports success. MPI does not promise
/// that MPI_Abort works in a handler, so an alarm ends the process if it does not.
void abort_on_interrupt(int signal) {
  alarm(2);
  MPI_Abort(MPI_COMM_WORLD, 128 + signal);
}

/// A rank in MPI_Finalize cannot abort. It waits, so that one that is still working can.
void leave_abort_to_others(int /*signal*/) { alarm(2); }

/// Under another MPI's launcher, each process starts a one-rank job of its own.
void check_launcher() {
  if (size_of(MPI_COMM_WORLD) > 1) return;
  for (const std::string prefix : {"PMI_", "OMPI_COMM_WORLD_"}) {
    const char* size = std::getenv((prefix + "SIZE").c_str());
    const char* rank = std::getenv((prefix + "RANK").c_str());
    if (size == nullptr || rank == nullptr || parse_integer(size) <= 1) continue;
    if (parse_integer(rank) != master) throw FailedElsewhere{};
    throw InputError(
        "this mpirun belongs to another MPI, so the {} ranks cannot see each other; "
        "mpilab doctor says which to use",
        size);
  }
}

}  // namespace

int run_lab(int argc, char** argv, void (*lab)(MPI_Comm comm, int argc, char** argv)) {
  MPI_Init(&argc, &argv);
  std::signal(SIGINT, abort_on_interrupt);
  std::signal(SIGTERM, abort_on_interrupt);
  const bool is_master = rank_in(MPI_COMM_WORLD) == master;
  int status = 0;
  try {
    check_launcher();
    lab(MPI_COMM_WORLD, argc, argv);
    if (std::fflush(stdout) != 0) throw InputError("cannot print: {}", std::strerror(errno));
  } catch (const HelpRequested& help) {
    if (is_master) fmt::print("{}", help.text);
  } catch (const UsageError& error) {
    if (is_master) report(error);
    status = usage_status;
  } catch (const InputError& error) {
    report(error);
    status = failure_status;
  } catch (const FailedElsewhere&) {
    status = failure_status;
  } catch (const std::exception& error) {
    // The other ranks cannot know, and may be waiting for this one.
    report(error);
    MPI_Abort(MPI_COMM_WORLD, failure_status);
  }
  std::signal(SIGINT, leave_abort_to_others);
  std::signal(SIGTERM, leave_abort_to_others);
  MPI_Finalize();
  return status;
}

void on_master(MPI_Comm comm, const std::function<void()>& step) {
  std::exception_ptr error;
  std::vector<char> news;
  if (rank_in(comm) == master) {
    try {
      step();
    } catch (const InputError&) {
      error = std::current_exception();
    } catch (const std::bad_alloc&) {
      error = std::make_exception_ptr(InputError("{}", out_of_memory));
    }
    news.assign(size_of(comm), error ? 1 : 0);
  }
  char failed = 0;
  MPI_Scatter(news.data(), 1, MPI_CHAR, &failed, 1, MPI_CHAR, master, comm);
  if (error) std::rethrow_exception(error);
  if (failed != 0) throw FailedElsewhere{};
}

}  // namespace mpilab
