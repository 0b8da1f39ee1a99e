#include "count_pixels.hpp"

#include <cstring>
#include <vector>

#include "common/partition.hpp"
#include "common/tuning/prefetch.hpp"

namespace mpilab {
namespace {

using Counts = std::array<std::uint64_t, 256>;

void count_singly(std::span<const std::uint8_t> pixels, Counts& counts) {
  for (const std::uint8_t pixel : pixels) ++counts[pixel];
}

/// A core stores about one counter a cycle, so counting pairs of pixels halves the work. In a
/// photograph neighbours are alike, so the pairs that occur fit in the fastest cache.
void count_in_pairs(std::span<const std::uint8_t> pixels, Counts& counts) {
  constexpr std::size_t run = 32;
  const std::size_t whole_runs = pixels.size() / run * run;
  std::vector<std::uint32_t> pair_counts(1 << 16);
  const auto pair_at = [](const std::uint8_t* first) {
    std::uint16_t pair = 0;
    std::memcpy(&pair, first, sizeof pair);
    return pair;
  };
  for (const std::uint8_t *next = pixels.data(), *end = next + whole_runs; next < end;
       next += run) {
    prefetch_ahead(next);
    // In a flat area each increment would wait for the one before.
    if (std::memcmp(next, next + 2, run - 2) == 0) {
      pair_counts[pair_at(next)] += run / 2;
      continue;
    }
#pragma GCC unroll 16
    for (std::size_t i = 0; i < run; i += 2) ++pair_counts[pair_at(next + i)];
  }
  for (std::size_t pair = 0; pair < pair_counts.size(); ++pair) {
    counts[pair & 0xFF] += pair_counts[pair];
    counts[pair >> 8] += pair_counts[pair];
  }
  count_singly(pixels.subspan(whole_runs), counts);
}

}  // namespace

Counts count_pixels(std::span<const std::uint8_t> pixels, Kernel kernel) {
  constexpr std::size_t worth_a_table = 1 << 20;
  const bool in_pairs = kernel == Kernel::fast && pixels.size() >= worth_a_table;
  Counts counts{};
  // No piece can overflow a 32-bit counter.
  for (const Range piece : pieces(pixels.size(), UINT32_MAX)) {
    (in_pairs ? count_in_pairs : count_singly)(pixels.subspan(piece.begin, piece.size()), counts);
  }
  return counts;
}

}  // namespace mpilab
