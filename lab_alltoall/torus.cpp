// An n x n torus whose nodes talk only to their neighbours needs 2 floor(n / 2) steps.
// Rows first and then columns would leave half the links idle, so each block is cut in two. One
// half goes along its row and then its column; the other takes the same turns in the other order.
//
//   1. Pack n halves into one item for each node of the first ring: those that must turn there.
//   2. Exchange the items round the rows and round the columns at the same time.
//   3. Transpose the halves, so that an item now holds the n that are bound for one node.
//   4. Exchange again, with each half in its other dimension, and unpack.
//
// Every link carries n floor(n^2 / 4) / 2 blocks, which is p^(3/2) / 8 when n is even.
// There are 8 p floor(n / 2) messages.
// It cannot deadlock, because every node posts all four receives and all four sends before it
// waits.

#include <array>

#include "algorithms.hpp"
#include "common/partition.hpp"

namespace mpilab {

AlltoallSchedule torus_schedule(const Exchange& exchange, int side) {
  const int ranks = exchange.ranks;
  const std::array<int, 2> stride{1, side};
  const auto ring_along = [&](int axis) {
    const int position = exchange.rank / stride[axis] % side;
    const auto rank_at = [&](int i) {
      return exchange.rank + (i % side - position) * stride[axis];
    };
    return Ring{side, position, rank_at(position + 1), rank_at(position - 1 + side)};
  };
  const int turn = side / 2;
  AlltoallSchedule schedule{exchange.scratch() + 3 * exchange.block * ranks, {}};
  schedule.steps.resize(1);

  for (const int axis : {0, 1}) {  // the one that this half travels first
    const Range half = even_part(exchange.block, 2, axis);
    const std::size_t item = side * half.size();
    // The output is free until the end, so the first exchange borrows it.
    const std::size_t packed = exchange.output(0) + ranks * half.begin;
    const std::size_t turned = exchange.scratch() + 3 * half.begin * ranks;
    const std::size_t queues = turned + ranks * half.size();

    // Adds a copy for each rank, which is at i on `axis` and at j on the other.
    const auto copy_halves = [&](int step, auto from, auto to) {
      for (int rank = 0; rank < ranks; ++rank) {
        const int i = rank / stride[axis] % side;
        const int j = rank / stride[1 - axis] % side;
        schedule.steps[step].copies.push_back({from(rank, i, j), to(rank, i, j), half.size()});
      }
    };
    const auto input = [&](int rank, int, int) { return exchange.input(rank) + half.begin; };
    const auto output = [&](int rank, int, int) { return exchange.output(rank) + half.begin; };
    const auto by_i = [&](int, int i, int j) { return packed + i * item + j * half.size(); };
    const auto by_j = [&](int, int i, int j) { return turned + j * item + i * half.size(); };

    copy_halves(0, input, by_i);
    add_ring_exchange(schedule, 0, ring_along(axis), item, packed, packed, queues);
    copy_halves(turn, by_i, by_j);
    add_ring_exchange(schedule, turn, ring_along(1 - axis), item, turned, turned, queues);
    // A step of its own, after both halves have left the output.
    if (axis == 0) schedule.steps.push_back({2 * turn + 1, {}, {}, {}});
    copy_halves(2 * turn + 1, by_j, output);
  }
  return schedule;
}

}  // namespace mpilab
