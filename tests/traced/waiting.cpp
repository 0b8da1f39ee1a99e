// Waits that end, however long they take, and waits that cannot.
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <thread>
#include <vector>

#include "tests/traced/scenario.hpp"

namespace {

using namespace std::chrono_literals;

constexpr auto long_time = 2500ms;  // Longer than the tracer takes to call a deadlock.

/// Ranks work in pairs, so that no third rank could end a wait.
bool has_mail() {
  int found = 0;
  MPI_Iprobe(rank ^ 1, MPI_ANY_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  return found != 0;
}

void compute() {
  const auto deadline = std::chrono::steady_clock::now() + long_time;
  while (std::chrono::steady_clock::now() < deadline) {
  }
}

void poll_until_deadline() {
  const double deadline = MPI_Wtime() + std::chrono::duration<double>{long_time}.count();
  while (MPI_Wtime() < deadline) has_mail();
}

void poll_and_count() {
  for (int tries = 0; tries < long_time / 10ms && !has_mail(); ++tries) usleep(10'000);
}

void poll_beside_a_thread() {
  std::atomic done = false;
  const std::jthread worker{[&] {
    std::this_thread::sleep_for(long_time);
    done = true;
  }};
  while (!done) has_mail();
}

/// Each even rank is slow in a way of its own. The next rank waits for it, and it for nobody.
void slow() {
  const std::array<void (*)(), 5> ways{compute, poll_until_deadline, poll_and_count,
                                       poll_beside_a_thread,
                                       [] { std::this_thread::sleep_for(long_time); }};
  if (rank % 2 == 0) {
    ways.at(rank / 2)();
    send(rank + 1);
  } else {
    receive(rank - 1);
  }
}

/// Rank 1 is stopped inside a receive, as on a machine that gives it no core.
void frozen() {
  std::vector<char> block(1 << 22);
  const int count = static_cast<int>(block.size());
  pid_t other = getpid();
  MPI_Bcast(&other, 1, MPI_INT, 1, MPI_COMM_WORLD);
  if (rank == 1) {
    MPI_Recv(block.data(), count, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return;
  }
  std::this_thread::sleep_for(100ms);
  kill(other, SIGSTOP);
  const std::jthread thaw{[&] {
    std::this_thread::sleep_for(long_time);
    kill(other, SIGCONT);
  }};
  MPI_Send(block.data(), count, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
}

void late_message() {
  if (rank == 0) {
    std::this_thread::sleep_for(100ms);
    send(1);
  } else {
    while (!has_mail()) {
    }
    receive(0);
  }
}

void long_sends() {
  std::vector<char> block(1 << 20);
  MPI_Send(block.data(), 1 << 20, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD);
  MPI_Recv(block.data(), 1 << 20, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void unanswered_request(bool polling) {
  int value = 0;
  MPI_Request request{};
  MPI_Irecv(&value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);
  for (int done = 0; polling && done == 0;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
}

void sleepy_poll() {
  while (!has_mail()) usleep(1000);
}

void counted_poll() {
  for (volatile long polls = 0; !has_mail();) polls = polls + 1;
}

void skipped_barrier() {
  if (rank == 0) MPI_Barrier(MPI_COMM_WORLD);
}

/// Ranks 0 and 1 wait for each other, while rank 2 goes on.
void beside_a_sleeper() {
  if (rank == 2) std::this_thread::sleep_for(60s);
  receive(1 - rank);
}

}  // namespace

int main(int argc, char** argv) {
  return play(argc, argv,
              {{"slow", slow},
               {"frozen", frozen},
               {"late_message", late_message},
               {"long_sends", long_sends},
               {"waitall", [] { unanswered_request(false); }},
               {"test_loop", [] { unanswered_request(true); }},
               {"sleepy_poll", sleepy_poll},
               {"counted_poll", counted_poll},
               {"skipped_barrier", skipped_barrier},
               {"beside_a_sleeper", beside_a_sleeper}});
}
