#pragma once

#include <cstddef>

#include "schedule.hpp"

namespace mpilab {

/// One rank's view of a ring, which may be a row or a column of a torus.
struct Ring {
  int size;
  int position;
  int next;      // the rank at position + 1
  int previous;  // the rank at position - 1
};

/// Adds an exchange round `ring` to steps `first` to `first + size / 2` of `schedule`; the last of
/// those only copies. Item i at `from` goes to position i, and item i at `to` comes from position
/// i. The two may be one place. It uses 2 * size * item bytes at `queues`.
void add_ring_exchange(AlltoallSchedule& schedule, int first, const Ring& ring, std::size_t item,
                       std::size_t from, std::size_t to, std::size_t queues);

AlltoallSchedule ring_schedule(const Exchange& exchange);

}  // namespace mpilab
