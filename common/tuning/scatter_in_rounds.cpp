// A large input is scattered a few megabytes a rank at a time, into one buffer. That stays in the
// cache, whereas fresh memory for a whole share can take longer to get than the share to count.

#include "common/tuning/scatter_in_rounds.hpp"

#include <algorithm>

#include "common/ranks.hpp"

namespace mpilab {
namespace {

/// Consecutive parts, counted from the start of the first.
std::vector<Range> from_zero(std::span<const Range> parts) {
  std::vector<Range> shifted;
  for (const Range part : parts) {
    shifted.push_back({part.begin - parts[0].begin, part.end - parts[0].begin});
  }
  return shifted;
}

}  // namespace

ScatterInRounds::ScatterInRounds(MPI_Comm comm, const Cut& cut, std::size_t part_bytes)
    : comm_(comm) {
  const bool is_master = rank_in(comm) == master;
  const std::size_t ranks = size_of(comm);
  rounds_ = {scatter_layout(comm, is_master ? cut(ranks) : std::vector<Range>{})};

  if (const std::size_t rounds = rounds_[0].total / ranks / part_bytes; rounds > 1) {
    const std::vector<Range> parts = is_master ? cut(rounds * ranks) : std::vector<Range>{};
    const std::size_t known = is_master ? ranks : 0;
    rounds_.clear();
    for (std::size_t round = 0; round < rounds; ++round) {
      rounds_.push_back(
          scatter_layout(comm, from_zero(std::span(parts).subspan(round * known, known))));
    }
  }

  std::size_t largest = 0;
  for (const Layout& round : rounds_) largest = std::max(largest, round.mine.size());
  chunk_ = Buffer<std::uint8_t>(is_master ? 0 : largest);
}

void ScatterInRounds::run(const void* whole, Stopwatch& stopwatch, const Count& count) const {
  const bool is_master = rank_in(comm_) == master;
  const std::uint8_t* next = is_master ? static_cast<const std::uint8_t*>(whole) : chunk_.data();
  for (const Layout& round : rounds_) {
    scatter_items(comm_, round, next, chunk_.data(), MPI_BYTE);
    stopwatch.lap("scatter");
    count({next, round.mine.size()});
    stopwatch.lap("count");
    if (is_master) next += round.total;
  }
}

}  // namespace mpilab
