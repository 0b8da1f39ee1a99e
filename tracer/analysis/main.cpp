// analyse_trace FOLDER RANKS LIMIT_BYTES [deadlocked]
//
// Watches the logs in FOLDER until they prove a deadlock or standard input ends, and then writes
// the report to standard output. With input from /dev/null it reports on a finished job. A
// simulator knows for itself that a job has `deadlocked`.
#include <poll.h>
#include <unistd.h>

#include <exception>
#include <iostream>
#include <new>
#include <string>

#include "tracer/analysis/report.hpp"
#include "tracer/analysis/watcher.hpp"

using namespace mpilab::tracer;

namespace {

constexpr int out_of_memory_status = 3;  // mpilab/trace/running.py puts it into words.

bool input_ends_within(int milliseconds) {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN, .revents = 0};
  return poll(&input, 1, milliseconds) > 0;
}

bool watch(const LogFolder& folder) {
  const int milliseconds_between_looks = 5 + folder.ranks / 8;
  Watcher watcher{folder};
  while (!input_ends_within(milliseconds_between_looks)) {
    if (watcher.look(Watcher::Clock::now())) return true;
  }
  return false;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4 && argc != 5) {
    std::cerr << "usage: analyse_trace FOLDER RANKS LIMIT_BYTES [deadlocked]\n";
    return 2;
  }
  const LogFolder folder{argv[1], std::stoi(argv[2]), std::stoull(argv[3])};
  const bool deadlocked = argc == 5 || watch(folder);
  write_report(std::cout, folder.read(), deadlocked);
  if (std::cout.flush()) return 0;
  std::cerr << "its report could not be written; is the temporary folder full?\n";
  return 1;
} catch (const std::bad_alloc&) {
  return out_of_memory_status;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
