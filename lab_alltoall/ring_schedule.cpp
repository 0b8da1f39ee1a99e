// This is the exchange of main.cpp, written down as a schedule, so that it can be checked and
// counted, and so that a torus can run one along each of its rows and columns.
//
//   1. Line up the parcels of ring.cpp in two queues. One goes up the ring and one goes down.
//   2. In each step, send both queues on, and receive two in their place.
//   3. The front of each new queue has arrived. Keep it, and send the rest in the next step.

#include "ring_schedule.hpp"

#include <utility>
#include <vector>

#include "ring.hpp"

namespace mpilab {

void add_ring_exchange(AlltoallSchedule& schedule, int first, const Ring& ring, std::size_t item,
                       std::size_t from, std::size_t to, std::size_t queues) {
  const int hops = ring.size / 2;
  while (static_cast<int>(schedule.steps.size()) <= first + hops) {
    schedule.steps.push_back({static_cast<int>(schedule.steps.size()), {}, {}, {}});
  }
  const std::size_t own = ring.position * item;
  schedule.steps[first].copies.push_back({from + own, to + own, item});

  for (const Way way : {up, down}) {
    const std::vector<Parcel> parcels = parcels_going(way, ring.size, ring.position, item);
    // One buffer holds the queue that leaves while the other takes the queue that arrives.
    std::size_t leaving = queues + 2 * way * hops * item;
    std::size_t arriving = leaving + hops * item;

    std::size_t length = 0;
    for (const Parcel& parcel : parcels) {
      const std::size_t bytes = parcel.end - parcel.begin;
      schedule.steps[first].copies.push_back(
          {from + parcel.to * item + parcel.begin, leaving + length, bytes});
      length += bytes;
    }

    std::size_t front = 0;
    for (int hop = 0; hop < hops; ++hop) {
      Step& step = schedule.steps[first + hop];
      step.sends.push_back({way == up ? ring.next : ring.previous, leaving + front, length, way});
      step.receives.push_back({way == up ? ring.previous : ring.next, arriving, length, way});

      const Parcel& arrived = parcels[hop];
      front = arrived.end - arrived.begin;
      schedule.steps[first + hop + 1].copies.push_back(
          {arriving, to + arrived.from * item + arrived.begin, front});
      length -= front;
      std::swap(leaving, arriving);
    }
  }
}

AlltoallSchedule ring_schedule(const Exchange& exchange) {
  const auto [ranks, rank, block] = exchange;
  AlltoallSchedule schedule{exchange.scratch() + 2 * block * ranks, {}};
  const Ring ring{ranks, rank, (rank + 1) % ranks, (rank - 1 + ranks) % ranks};
  add_ring_exchange(schedule, 0, ring, block, exchange.input(0), exchange.output(0),
                    exchange.scratch());
  return schedule;
}

}  // namespace mpilab
