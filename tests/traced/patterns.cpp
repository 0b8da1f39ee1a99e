// Communication patterns made by hand.
#include <array>
#include <string>
#include <vector>

#include "tests/traced/scenario.hpp"

namespace {

std::vector<std::string> options;  // The arguments after the scenario's name.

void from_root(bool same_for_all) {
  if (rank != 0) receive(0);
  for (int dest = 1; rank == 0 && dest < size; ++dest) send(dest, 0, same_for_all ? 9 : dest);
}

void gather() {
  if (rank != 0) send(0);
  for (int source = 1; rank == 0 && source < size; ++source) receive(MPI_ANY_SOURCE);
}

void broadcast_tree() {
  if (rank != 0) receive((rank - 1) / 2);
  for (int child = 2 * rank + 1; child <= 2 * rank + 2 && child < size; ++child) send(child);
}

void reduction_tree() {
  for (int child = 2 * rank + 1; child <= 2 * rank + 2 && child < size; ++child) receive(child);
  if (rank != 0) send((rank - 1) / 2);
}

void shift(int by, int value) { swap_with((rank + by) % size, (rank + size - by) % size, value); }

void everyone(bool same_for_all) {
  for (int by = 1; by < size; ++by) shift(by, same_for_all ? rank : by);
}

void butterfly() {
  for (int bit = 1; bit < size; bit *= 2) swap_with(rank ^ bit, rank ^ bit, rank);
}

/// Phases that share their lines, tags and sizes, so that only their order tells them apart.
void scatter_ring_gather() {
  from_root(false);
  shift(1, rank);
  gather();
}

void all_reduce() {
  int sum = rank;
  for (int bit = 1; bit < size; bit *= 2) {
    if ((rank & bit) == 0) send(rank ^ bit, 0, sum);
    const int other = receive(rank ^ bit);
    if ((rank & bit) != 0) send(rank ^ bit, 0, sum);
    sum += other;
  }
}

void bitonic() {
  for (int stage = 1; stage < size; stage *= 2) {
    for (int bit = stage; bit > 0; bit /= 2) swap_with(rank ^ bit, rank ^ bit, rank);
  }
}

void odd_even_sort() {
  for (int phase = 0; phase < size; ++phase) {
    const int partner = (rank + phase) % 2 == 0 ? rank + 1 : rank - 1;
    if (partner >= 0 && partner < size) swap_with(partner, partner, rank);
  }
}

void sweep(int step) {
  if (rank - step >= 0 && rank - step < size) receive(rank - step);
  if (rank + step >= 0 && rank + step < size) send(rank + step);
}

void there_and_back() {
  sweep(1);
  sweep(-1);
}

struct Axis {
  int before;
  int after;
  bool even;
};

void halo_by_sendrecv(const std::vector<Axis>& axes) {
  int in = 0;
  for (const auto [before, after, even] : axes) {
    MPI_Sendrecv(&rank, 1, MPI_INT, after, 0, &in, 1, MPI_INT, before, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Sendrecv(&rank, 1, MPI_INT, before, 0, &in, 1, MPI_INT, after, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
  }
}

void halo_by_requests(const std::vector<Axis>& axes) {
  std::array<MPI_Request, 12> requests{};
  std::array<int, 12> in{};
  int count = 0;
  for (const auto [before, after, even] : axes) {
    if (before != MPI_PROC_NULL) {
      MPI_Isend(&rank, 1, MPI_INT, before, 0, MPI_COMM_WORLD, &requests.at(count++));
    }
    if (after != MPI_PROC_NULL) {
      MPI_Isend(&rank, 1, MPI_INT, after, 0, MPI_COMM_WORLD, &requests.at(count++));
    }
    for (const int peer : {before, after}) {
      if (peer == MPI_PROC_NULL) continue;
      MPI_Irecv(&in.at(count), 1, MPI_INT, peer, 0, MPI_COMM_WORLD, &requests.at(count));
      ++count;
    }
  }
  MPI_Waitall(count, requests.data(), MPI_STATUSES_IGNORE);
}

/// Each direction has its own tag.
void halo_by_parity(const std::vector<Axis>& axes) {
  int tag = 1;
  for (const auto [before, after, even] : axes) {
    for (const bool sending : {even, !even}) {
      if (after != MPI_PROC_NULL) sending ? send(after, tag, rank) : void(receive(after, tag + 1));
      if (before != MPI_PROC_NULL)
        sending ? send(before, tag + 1, rank) : void(receive(before, tag));
    }
    tag += 2;
  }
}

/// Its options: a style, "open" or "periodic", the rounds, "bare" or "wrapped", and the sides.
void halo() {
  std::vector<Axis> axes;
  int stride = 1;
  for (std::size_t option = 4; option < options.size(); ++option) {
    const int side = std::stoi(options[option]);
    const int at = rank / stride % side;
    const auto neighbour = [&](int to) {
      const bool exists = options[1] == "periodic" || (to >= 0 && to < side);
      return exists ? rank + ((to + side) % side - at) * stride : MPI_PROC_NULL;
    };
    axes.push_back({neighbour(at - 1), neighbour(at + 1), at % 2 == 0});
    stride *= side;
  }
  const std::map<std::string, void (*)(const std::vector<Axis>&)> styles{
      {"sendrecv", halo_by_sendrecv}, {"requests", halo_by_requests}, {"parity", halo_by_parity}};
  if (options[3] == "wrapped") from_root(false);
  for (int round = std::stoi(options[2]); round > 0; --round) styles.at(options[0])(axes);
  if (options[3] == "wrapped") {
    MPI_Barrier(MPI_COMM_WORLD);  // or a wildcard could take a part of the halo
    gather();
  }
}

void ping_pong() {
  for (int round = 0; round < 5 && rank < 2; ++round) {
    if (rank == 0) send(1);
    receive(1 - rank);
    if (rank == 1) send(0);
  }
}

/// Its option is the number of tasks.
void farm() {
  constexpr int stop = 1;
  MPI_Status status{};
  int value = 0;
  if (rank != 0) {
    while (MPI_Recv(&value, 1, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD, &status) == MPI_SUCCESS &&
           status.MPI_TAG != stop) {
      send(0);
    }
    return;
  }
  const int tasks = std::stoi(options.at(0));
  int given = 0;
  while (given < tasks && given + 1 < size) send(++given);
  for (int done = 0; done < tasks; ++done) {
    MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
    if (given < tasks) send(status.MPI_SOURCE, 0, given++);
  }
  for (int dest = 1; dest < size; ++dest) MPI_Send(&value, 0, MPI_INT, dest, stop, MPI_COMM_WORLD);
}

/// Its option is the number of rounds.
void scatter_gather() {
  for (int round = std::stoi(options.at(0)); round > 0; --round) {
    from_root(false);
    gather();
  }
}

void one_lost() {
  for (int tag = 0; rank == 0 && tag < 3; ++tag) send(1, tag);
  for (int tag = 0; rank == 1 && tag < 3; tag += 2) receive(0, tag);
}

/// 100,032 messages at 64 ranks.
void crowd() {
  for (int round = 0; round < 1563; ++round) shift(1 + round % 5, round);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 2) options.assign(argv + 2, argv + argc);
  return play(argc, argv,
              {{"broadcast", [] { from_root(true); }},
               {"scatter", [] { from_root(false); }},
               {"gather", gather},
               {"broadcast tree", broadcast_tree},
               {"reduction tree", reduction_tree},
               {"ring", [] { shift(1, rank); }},
               {"all-gather", [] { everyone(true); }},
               {"all-to-all", [] { everyone(false); }},
               {"butterfly", butterfly},
               {"scatter, ring, gather", scatter_ring_gather},
               {"all-reduce", all_reduce},
               {"bitonic", bitonic},
               {"odd-even sort", odd_even_sort},
               {"chain", [] { sweep(1); }},
               {"there and back", there_and_back},
               {"halo", halo},
               {"ping-pong", ping_pong},
               {"farm", farm},
               {"scatter, gather", scatter_gather},
               {"one lost", one_lost},
               {"crowd", crowd}});
}
