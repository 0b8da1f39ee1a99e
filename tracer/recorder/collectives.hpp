// Handlers of the collectives. Each logs its root, its operator, and what it gives and takes.
#pragma once

#include <mpi.h>

#include "tracer/recorder/datatypes.hpp"

namespace mpilab::tracer::handlers {

/// One of a collective's two buffers: where the block for each peer lies.
struct Blocks {
  const void* buffer = nullptr;
  Numbers counts;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  bool is_one = false;                  ///< The same block serves every peer.
  Numbers places{};                     ///< Without an array, the blocks follow each other.
  const MPI_Datatype* types = nullptr;  ///< With these, `places` counts bytes.
  bool is_varied = false;
  bool is_ignored = false;  ///< On this rank, so the buffer may be anything.

  [[nodiscard]] Data operator[](std::int64_t peer) const {
    return {buffer, counts[peer], types != nullptr ? types[peer] : type};
  }
  [[nodiscard]] bool in_place() const { return buffer == MPI_IN_PLACE; }
};

inline Blocks one(const void* buffer, std::int64_t count, MPI_Datatype type) {
  return {buffer, count, type, true};
}
inline Blocks each(const void* buffer, std::int64_t count, MPI_Datatype type) {
  return {buffer, count, type};
}
inline Blocks varied(const void* buffer, Numbers counts, Numbers places, MPI_Datatype type) {
  return {buffer, counts, type, false, places, nullptr, true};
}
inline Blocks mixed(const void* buffer, Numbers counts, Numbers places, const MPI_Datatype* types) {
  return {buffer, counts, MPI_DATATYPE_NULL, false, places, types, true};
}

int barrier(Invocation& call, MPI_Comm comm);
int broadcast(Invocation& call, const Blocks& data, int root, MPI_Comm comm);
int from_root(Invocation& call, const Blocks& sent, const Blocks& received, int root,
              MPI_Comm comm);
int to_root(Invocation& call, const Blocks& sent, const Blocks& received, int root, MPI_Comm comm,
            MPI_Op op = MPI_OP_NULL);
int among_all(Invocation& call, const Blocks& sent, const Blocks& received, MPI_Comm comm,
              MPI_Op op = MPI_OP_NULL);
int exclusive_scan(Invocation& call, const Blocks& sent, const Blocks& received, MPI_Comm comm,
                   MPI_Op op);
int reduce_scatter(Invocation& call, const Blocks& sent, const void* result, MPI_Comm comm,
                   MPI_Op op);
int among_neighbours(Invocation& call, const Blocks& sent, const Blocks& received, MPI_Comm comm);

}  // namespace mpilab::tracer::handlers
