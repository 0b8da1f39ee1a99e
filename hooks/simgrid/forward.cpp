// Announces each send to the probes, and passes it on to SimGrid as the tracer's wrappers do.
//
// Every parameter is an integer or a pointer, so one signature forwards them all, and <mpi.h>
// stays out.
#include <cstdint>

#include "simulator/rank.hpp"
#include "tracer/process/process.hpp"

using Word = std::uintptr_t;
extern "C" Word MPI_COMM_WORLD;

namespace {

void announce(Word dest, Word comm) {
  mpilab::simulator::announce_message(comm == MPI_COMM_WORLD ? static_cast<int>(dest) : -1);
}

}  // namespace

#define FORWARD(name, first_step)                                                            \
  extern "C" int PMPI_##name(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, \
                             Word i, Word j, Word k, Word l, Word m) {                       \
    static auto* const next =                                                                \
        mpilab::tracer::process::next_definition<decltype(PMPI_##name)>("MPI_" #name);       \
    first_step;                                                                              \
    return next(a, b, c, d, e, f, g, h, i, j, k, l, m);                                      \
  }
#define SEND(name) FORWARD(name, announce(d, f))

// clang-format off
SEND(Send) SEND(Ssend) SEND(Bsend) SEND(Rsend) SEND(Isend) SEND(Issend) SEND(Ibsend) SEND(Irsend)
FORWARD(Sendrecv, announce(d, k))
FORWARD(Start, announce(0, 0)) FORWARD(Startall, announce(0, 0))
    // clang-format on
