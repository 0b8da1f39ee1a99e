// Shares out an array whose parts differ in size.
//
//   1. MPI_Scatter tells each rank how much it will get, so that it can make room.
//   2. MPI_Scatterv delivers the parts. MPI counts in int, so an array of more than 1 GiB goes
//      through one window of that size at a time.
//
// The markers are for labs whose starter/ pastes this file into a skeleton.

#include "common/mpi/scatter.hpp"

#include <array>
#include <cstdint>
#include <utility>

#include "common/ranks.hpp"

namespace mpilab {

Layout scatter_layout(MPI_Comm comm, std::vector<Range> parts) {
  // Rank r is told three numbers: the total, parts[r].begin and parts[r].end.
  std::array<std::uint64_t, 3> notice{};
  // BEGIN SOLUTION: fill in each rank's notice with MPI_Scatter
  std::vector<std::uint64_t> notices;
  for (const Range part : parts) {
    notices.insert(notices.end(), {parts.back().end, part.begin, part.end});
  }
  MPI_Scatter(notices.data(), 3, MPI_UINT64_T, notice.data(), 3, MPI_UINT64_T, master, comm);
  // END SOLUTION
  const auto [total, begin, end] = notice;
  return {total, {begin, end}, std::move(parts)};
}

void scatter_items(MPI_Comm comm, const Layout& layout, const void* whole, void* chunk,
                   MPI_Datatype type, std::size_t max_bytes) {
  // Below 1 GiB one call will do, whose counts and offsets are the sizes and starts of the parts.
  // BEGIN SOLUTION: deliver the parts with MPI_Scatterv; the master receives MPI_IN_PLACE
  int item_size = 0;
  MPI_Type_size(type, &item_size);
  auto* unfilled = static_cast<char*>(chunk);

  for (const Range window : pieces(layout.total, max_bytes / item_size)) {
    if (rank_in(comm) == master) {
      std::vector<int> counts;
      std::vector<int> offsets;
      for (const Range part : layout.parts) {
        counts.push_back(static_cast<int>(overlap(part, window).size()));
        offsets.push_back(static_cast<int>(overlap(part, window).begin - window.begin));
      }
      const char* source = static_cast<const char*>(whole) + window.begin * item_size;
      MPI_Scatterv(source, counts.data(), offsets.data(), type, MPI_IN_PLACE, 0, type, master,
                   comm);
    } else {
      const std::size_t count = overlap(layout.mine, window).size();
      MPI_Scatterv(nullptr, nullptr, nullptr, type, unfilled, static_cast<int>(count), type, master,
                   comm);
      unfilled += count * item_size;
    }
  }
  // END SOLUTION
}

}  // namespace mpilab
