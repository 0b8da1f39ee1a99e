#pragma once

#include <mpi.h>

#include <cstdint>
#include <string_view>
#include <vector>

#include "common/ranks.hpp"

namespace mpilab {

/// Makes one call of the collective `name`, with `bytes` for each rank. mpilab/measuring/inside.py
/// lists the names.
inline void call_collective(MPI_Comm comm, std::string_view name, int bytes) {
  const int ranks = size_of(comm);
  const int words = (bytes + 7) / 8;
  std::vector<std::uint64_t> mine(words + 1);
  std::vector<std::uint64_t> all(mine.size() * ranks);
  const std::vector<int> counts(ranks, bytes);
  std::vector<int> offsets(ranks);
  for (int rank = 0; rank < ranks; ++rank) offsets[rank] = rank * bytes;

  if (name == "MPI_Barrier") {
    MPI_Barrier(comm);
  } else if (name == "MPI_Bcast") {
    MPI_Bcast(mine.data(), bytes, MPI_BYTE, master, comm);
  } else if (name == "MPI_Scatter") {
    MPI_Scatter(all.data(), bytes, MPI_BYTE, mine.data(), bytes, MPI_BYTE, master, comm);
  } else if (name == "MPI_Scatterv") {
    MPI_Scatterv(all.data(), counts.data(), offsets.data(), MPI_BYTE, mine.data(), bytes, MPI_BYTE,
                 master, comm);
  } else if (name == "MPI_Gather") {
    MPI_Gather(mine.data(), bytes, MPI_BYTE, all.data(), bytes, MPI_BYTE, master, comm);
  } else if (name == "MPI_Reduce") {
    MPI_Reduce(mine.data(), all.data(), words, MPI_UINT64_T, MPI_SUM, master, comm);
  } else if (name == "MPI_Allreduce") {
    MPI_Allreduce(mine.data(), all.data(), words, MPI_UINT64_T, MPI_SUM, comm);
  } else {
    MPI_Abort(comm, 2);
  }
}

}  // namespace mpilab
