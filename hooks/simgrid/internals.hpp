#pragma once

#include <mpi.h>
#include <simgrid/actor.h>

#include <string>

namespace mpilab::simulator {

/// Stops counting this rank's computation, for a call that lets other ranks run.
struct OffTheClock {
  OffTheClock() { smpi_bench_end(); }
  OffTheClock(const OffTheClock&) = delete;
  OffTheClock& operator=(const OffTheClock&) = delete;
  ~OffTheClock() { smpi_bench_begin(); }
};

/// The running actor's rank, which MPI cannot tell before MPI_Init.
inline int rank_of_actor() {
  return std::stoi(sg_actor_get_property_value(sg_actor_self(), "rank"));
}

}  // namespace mpilab::simulator
