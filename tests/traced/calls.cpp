// Every kind of call that the tracer records, and every way in which a rank can end.
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "tests/traced/scenario.hpp"

namespace {

const MPI_Comm world = MPI_COMM_WORLD;
std::array<char, 64> data{};

// In both, a message's tag is also its length.
void send_in_every_way() {
  static std::array<char, 4096> buffer{};
  MPI_Buffer_attach(buffer.data(), buffer.size());
  MPI_Send(data.data(), 1, MPI_CHAR, 1, 1, world);
  MPI_Ssend(data.data(), 2, MPI_CHAR, 1, 2, world);
  MPI_Bsend(data.data(), 3, MPI_CHAR, 1, 3, world);
  std::array<MPI_Request, 3> requests{};
  MPI_Isend(data.data(), 4, MPI_CHAR, 1, 4, world, requests.data());
  MPI_Issend(data.data(), 5, MPI_CHAR, 1, 5, world, &requests[1]);
  MPI_Ibsend(data.data(), 6, MPI_CHAR, 1, 6, world, &requests[2]);
  MPI_Waitall(3, requests.data(), MPI_STATUSES_IGNORE);
  for (int tag = 7; tag <= 14; ++tag) {
    MPI_Send_init(data.data(), tag, MPI_CHAR, 1, tag, world, requests.data());
    MPI_Start(requests.data());
    MPI_Wait(requests.data(), MPI_STATUS_IGNORE);
    MPI_Request_free(requests.data());
  }
}

void receive_in_every_way() {
  MPI_Request request{};
  MPI_Message message{};
  int flag = 0;
  int index = 0;
  const auto post = [&] {
    MPI_Irecv(data.data(), 64, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &request);
    flag = 0;
    return &request;
  };
  const auto take = [&] {
    MPI_Recv(data.data(), 64, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, world, MPI_STATUS_IGNORE);
  };
  take();
  MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, world, MPI_STATUS_IGNORE);
  take();
  while (flag == 0) MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, world, &flag, MPI_STATUS_IGNORE);
  take();
  MPI_Wait(post(), MPI_STATUS_IGNORE);
  MPI_Waitall(1, post(), MPI_STATUSES_IGNORE);
  MPI_Waitany(1, post(), &index, MPI_STATUS_IGNORE);
  MPI_Waitsome(1, post(), &flag, &index, MPI_STATUSES_IGNORE);
  for (post(); flag == 0;) MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
  for (post(); flag == 0;) MPI_Testall(1, &request, &flag, MPI_STATUSES_IGNORE);
  for (post(); flag == 0;) MPI_Testany(1, &request, &index, &flag, MPI_STATUS_IGNORE);
  for (post(); flag == 0;) MPI_Testsome(1, &request, &flag, &index, MPI_STATUSES_IGNORE);
  MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, world, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(data.data(), 64, MPI_CHAR, &message, MPI_STATUS_IGNORE);
  for (flag = 0; flag == 0;) MPI_Improbe(0, 13, world, &flag, &message, MPI_STATUS_IGNORE);
  MPI_Imrecv(data.data(), 64, MPI_CHAR, &message, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Recv_init(data.data(), 64, MPI_CHAR, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &request);
  MPI_Startall(1, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
  MPI_Cancel(post());
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void point_to_point() { rank == 0 ? send_in_every_way() : receive_in_every_way(); }

/// At 2 ranks, with blocks of 3 ints.
void collectives() {
  std::array<int, 6> in{};
  std::array<int, 6> out{};
  const std::array counts{3, 3};
  const std::array starts{0, 3};
  MPI_Wtime();
  MPI_Bcast(in.data(), 3, MPI_INT, 1, world);
  MPI_Scatter(in.data(), 3, MPI_INT, out.data(), 3, MPI_INT, 1, world);
  MPI_Scatterv(in.data(), counts.data(), starts.data(), MPI_INT, out.data(), 3, MPI_INT, 1, world);
  MPI_Gather(in.data(), 3, MPI_INT, out.data(), 3, MPI_INT, 1, world);
  MPI_Gatherv(in.data(), 3, MPI_INT, out.data(), counts.data(), starts.data(), MPI_INT, 1, world);
  MPI_Reduce(in.data(), out.data(), 3, MPI_INT, MPI_SUM, 1, world);
  MPI_Allreduce(MPI_IN_PLACE, out.data(), 3, MPI_INT, MPI_SUM, world);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, out.data(), 3, MPI_INT, world);
  MPI_Alltoall(in.data(), 3, MPI_INT, out.data(), 3, MPI_INT, world);
  MPI_Scan(in.data(), out.data(), 3, MPI_INT, MPI_SUM, world);
  MPI_Request request{};
  MPI_Ibcast(in.data(), 3, MPI_INT, 1, world, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/// The odd and the even ranks each form a communicator, in reverse order.
void split() {
  MPI_Comm half{};
  MPI_Comm copy{};
  MPI_Comm_split(world, rank % 2, -rank, &half);
  MPI_Comm_dup(half, &copy);
  if (rank >= 2) {
    send(1, 1, 0, half);
    send(1, 2, 0, copy);
  } else {
    receive(MPI_ANY_SOURCE, MPI_ANY_TAG, copy);
    receive(MPI_ANY_SOURCE, MPI_ANY_TAG, half);
  }
  MPI_Comm_free(&copy);
  MPI_Comm_free(&half);
}

/// A line of ranks that shifts both ways and is meant to be open at its ends.
void open_chain() {
  const int left = rank == 0 ? MPI_PROC_NULL : rank - 1;
  const int right = rank == size - 1 ? MPI_PROC_NULL : rank + 1;
  swap_with(right, left, rank);
  swap_with(left, right, rank);
}

/// The ring whose right neighbour wraps around, and whose left one does not.
void half_wrapped() { swap_with((rank + 1) % size, rank - 1, rank); }

void rounds() {
  for (int round = 0; round < 20'000; ++round) swap_with(1 - rank, 1 - rank, round);
}

/// The tracer does not follow this call. It fails at once, and reaches nobody.
void unknown_call() {
  MPI_Comm joined{};
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
  MPI_Comm_connect(nullptr, MPI_INFO_NULL, -1, MPI_COMM_SELF, &joined);
}

void unknown_call_and_deadlock() {
  unknown_call();
  receive(1 - rank);
}

void different_roots() { MPI_Bcast(data.data(), 1, MPI_CHAR, rank, world); }

/// Rank 1 gets a message and ends, while rank 0 waits for an answer.
void end_by(void (*ending)()) {
  if (rank == 0) send(1, 5);
  receive(1 - rank);
  ending();
}

}  // namespace

int main(int argc, char** argv) {
  return play(argc, argv,
              {{"point_to_point", point_to_point},
               {"collectives", collectives},
               {"split", split},
               {"open_chain", open_chain},
               {"half_wrapped", half_wrapped},
               {"rounds", rounds},
               {"unknown_call", unknown_call},
               {"unknown_call_and_deadlock", unknown_call_and_deadlock},
               {"different_roots", different_roots},
               {"sigkill", [] { end_by([] { static_cast<void>(std::raise(SIGKILL)); }); }},
               {"sigabrt", [] { end_by(std::abort); }},
               {"mpi_abort", [] { end_by([] { MPI_Abort(world, 7); }); }},
               {"quick_exit", [] { end_by([] { _exit(0); }); }},
               {"bad_rank", [] { end_by([] { send(size); }); }}});
}
