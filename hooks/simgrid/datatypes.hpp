#pragma once

#include <mpi.h>

#include <vector>

namespace mpilab::simulator {

struct Piece {
  MPI_Offset offset = 0;
  MPI_Offset bytes = 0;
};

MPI_Offset size_of(MPI_Datatype type);
MPI_Offset extent_of(MPI_Datatype type);

/// Where the data of one item of this type lies.
std::vector<Piece> pieces_of(MPI_Datatype type);

}  // namespace mpilab::simulator
