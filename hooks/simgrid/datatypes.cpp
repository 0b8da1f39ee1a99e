// What files.cpp needs to know of a datatype, and derived types whose items follow each other as in
// MPI. SimGrid starts the next item where the last block ends, and pads no struct.
#include "hooks/simgrid/datatypes.hpp"

#include <algorithm>

#include "tracer/process/process.hpp"

namespace mpilab::simulator {

MPI_Offset size_of(MPI_Datatype type) {
  int size = 0;
  PMPI_Type_size(type, &size);
  return size;
}

MPI_Offset extent_of(MPI_Datatype type) {
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
  PMPI_Type_get_extent(type, &lower, &extent);
  return extent;
}

/// Packs an array in which each byte holds a digit of its own offset, once for each digit.
std::vector<Piece> pieces_of(MPI_Datatype type) {
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
  PMPI_Type_get_true_extent(type, &lower, &extent);
  std::vector<unsigned char> digits(lower + std::max<MPI_Offset>(extent, extent_of(type)));
  std::vector<unsigned char> packed(size_of(type));
  std::vector<MPI_Offset> offsets(packed.size());
  for (unsigned shift = 0; !packed.empty() && digits.size() >> shift != 0; shift += 8) {
    for (std::size_t at = 0; at < digits.size(); ++at) {
      digits[at] = static_cast<unsigned char>(at >> shift);
    }
    int position = 0;
    PMPI_Pack(digits.data(), 1, type, packed.data(), static_cast<int>(packed.size()), &position,
              MPI_COMM_WORLD);
    for (std::size_t at = 0; at < packed.size(); ++at) {
      offsets[at] += MPI_Offset{packed[at]} * (MPI_Offset{1} << shift);
    }
  }
  std::vector<Piece> pieces;
  for (const MPI_Offset offset : offsets) {
    if (pieces.empty() || pieces.back().offset + pieces.back().bytes != offset) {
      pieces.push_back({offset, 0});
    }
    ++pieces.back().bytes;
  }
  return pieces;
}

namespace {

/// That of the widest basic type in it.
MPI_Aint alignment_of(MPI_Datatype type) {
  int integers = 0;
  int addresses = 0;
  int types = 0;
  int combiner = 0;
  PMPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner);
  if (combiner == MPI_COMBINER_NAMED) return std::clamp<MPI_Aint>(size_of(type), 1, sizeof(double));
  std::vector<MPI_Datatype> parts(types);
  PMPI_Type_get_contents(type, integers, addresses, types, std::vector<int>(integers + 1).data(),
                         std::vector<MPI_Aint>(addresses + 1).data(), parts.data());
  MPI_Aint widest = 1;
  for (MPI_Datatype part : parts) widest = std::max(widest, alignment_of(part));
  return widest;
}

int with_stride(int result, MPI_Datatype* made, MPI_Aint alignment = 1) {
  if (result != MPI_SUCCESS) return result;
  const MPI_Aint stride = (extent_of(*made) + alignment - 1) / alignment * alignment;
  return PMPI_Type_create_resized(*made, 0, stride, made);
}

}  // namespace
}  // namespace mpilab::simulator

using mpilab::simulator::with_stride;

#define SIMGRIDS(name) mpilab::tracer::process::next_definition<decltype(MPI_##name)>("MPI_" #name)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): SimGrid's names are cryptic.
extern "C" {

// SimGrid's clears whatever part of the buffer is not received, as from MPI_PROC_NULL.
int PMPI_Sendrecv_replace(void* buffer, int count, MPI_Datatype type, int dest, int tag, int source,
                          int source_tag, MPI_Comm comm, MPI_Status* status) {
  std::vector<char> packed(std::max(count, 0) * mpilab::simulator::size_of(type) + 1);
  int bytes = 0;
  PMPI_Pack(buffer, count, type, packed.data(), static_cast<int>(packed.size()), &bytes, comm);
  return PMPI_Sendrecv(packed.data(), bytes, MPI_PACKED, dest, tag, buffer, count, type, source,
                       source_tag, comm, status);
}

int PMPI_Type_indexed(int count, const int* lengths, const int* places, MPI_Datatype item,
                      MPI_Datatype* made) {
  return with_stride(SIMGRIDS(Type_indexed)(count, lengths, places, item, made), made);
}

int PMPI_Type_create_hindexed(int count, const int* lengths, const MPI_Aint* places,
                              MPI_Datatype item, MPI_Datatype* made) {
  return with_stride(SIMGRIDS(Type_create_hindexed)(count, lengths, places, item, made), made);
}

int PMPI_Type_create_indexed_block(int count, int length, const int* places, MPI_Datatype item,
                                   MPI_Datatype* made) {
  return PMPI_Type_indexed(count, std::vector<int>(count, length).data(), places, item, made);
}

int PMPI_Type_create_struct(int count, const int* lengths, const MPI_Aint* places,
                            const MPI_Datatype* items, MPI_Datatype* made) {
  const int result = SIMGRIDS(Type_create_struct)(count, lengths, places, items, made);
  MPI_Aint alignment = 1;
  for (int nth = 0; result == MPI_SUCCESS && nth < count; ++nth) {
    alignment = std::max(alignment, mpilab::simulator::alignment_of(items[nth]));
  }
  return with_stride(result, made, alignment);
}

int PMPI_Type_create_subarray(int dimensions, const int* sizes, const int* lengths,
                              const int* starts, int order, MPI_Datatype item, MPI_Datatype* made) {
  const auto axis = [&](int nth) { return order == MPI_ORDER_C ? dimensions - 1 - nth : nth; };
  MPI_Aint stride = mpilab::simulator::extent_of(item);
  std::vector<MPI_Aint> rows{starts[axis(0)] * stride};
  for (int nth = 1; nth < dimensions; ++nth) {
    stride *= sizes[axis(nth - 1)];
    std::vector<MPI_Aint> more;
    for (int step = 0; step < lengths[axis(nth)]; ++step) {
      for (const MPI_Aint row : rows) more.push_back(row + (starts[axis(nth)] + step) * stride);
    }
    rows = std::move(more);
  }
  const std::vector<int> widths(rows.size(), lengths[axis(0)]);
  MPI_Datatype block = MPI_DATATYPE_NULL;
  SIMGRIDS(Type_create_hindexed)
  (static_cast<int>(rows.size()), widths.data(), rows.data(), item, &block);
  return PMPI_Type_create_resized(block, 0, stride * sizes[axis(dimensions - 1)], made);
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
