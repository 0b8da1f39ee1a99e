// The blocking neighbourhood collectives on a Cartesian grid, which SimGrid lacks.
#include <mpi.h>

#include <vector>

#include "hooks/simgrid/datatypes.hpp"

namespace {

using mpilab::simulator::extent_of;

constexpr int first_tag = 1 << 30;  // far above a program's own

struct Block {
  MPI_Aint place = 0;  ///< In bytes.
  int count = 0;
  MPI_Datatype type = MPI_DATATYPE_NULL;
};

auto even(int count, MPI_Datatype type) {
  return [=](int nth) { return Block{extent_of(type) * count * nth, count, type}; };
}

auto uneven(const int* counts, const int* places, MPI_Datatype type) {
  return [=](int nth) { return Block{extent_of(type) * places[nth], counts[nth], type}; };
}

auto mixed(const int* counts, const MPI_Aint* places, const MPI_Datatype* types) {
  return [=](int nth) { return Block{places[nth], counts[nth], types[nth]}; };
}

/// Neighbours 2d and 2d + 1 lie before and after this rank in dimension d.
int exchange(const void* out, auto sent, void* in, auto received, MPI_Comm grid) {
  int dimensions = 0;
  if (const int result = PMPI_Cartdim_get(grid, &dimensions); result != MPI_SUCCESS) return result;
  std::vector<MPI_Request> requests;
  for (int nth = 0; nth < 2 * dimensions; ++nth) {
    int before = 0;
    int after = 0;
    PMPI_Cart_shift(grid, nth / 2, 1, &before, &after);
    const int peer = nth % 2 == 0 ? before : after;
    const int opposite = nth % 2 == 0 ? nth + 1 : nth - 1;
    const Block mine = sent(nth);
    const Block theirs = received(nth);
    PMPI_Irecv(static_cast<char*>(in) + theirs.place, theirs.count, theirs.type, peer,
               first_tag + opposite, grid, &requests.emplace_back());
    PMPI_Isend(static_cast<const char*>(out) + mine.place, mine.count, mine.type, peer,
               first_tag + nth, grid, &requests.emplace_back());
  }
  return PMPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): SimGrid's names are cryptic.
extern "C" {

int PMPI_Neighbor_allgather(const void* out, int count, MPI_Datatype type, void* in, int in_count,
                            MPI_Datatype in_type, MPI_Comm grid) {
  const auto same = [=](int /*nth*/) { return Block{0, count, type}; };
  return exchange(out, same, in, even(in_count, in_type), grid);
}

int PMPI_Neighbor_alltoall(const void* out, int count, MPI_Datatype type, void* in, int in_count,
                           MPI_Datatype in_type, MPI_Comm grid) {
  return exchange(out, even(count, type), in, even(in_count, in_type), grid);
}

int PMPI_Neighbor_alltoallv(const void* out, const int* counts, const int* places,
                            MPI_Datatype type, void* in, const int* in_counts, const int* in_places,
                            MPI_Datatype in_type, MPI_Comm grid) {
  return exchange(out, uneven(counts, places, type), in, uneven(in_counts, in_places, in_type),
                  grid);
}

int PMPI_Neighbor_alltoallw(const void* out, const int* counts, const MPI_Aint* places,
                            const MPI_Datatype* types, void* in, const int* in_counts,
                            const MPI_Aint* in_places, const MPI_Datatype* in_types,
                            MPI_Comm grid) {
  return exchange(out, mixed(counts, places, types), in, mixed(in_counts, in_places, in_types),
                  grid);
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
