#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace mpilab {

/// The items from `begin` up to, but not including, `end`.
struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  Range shifted(std::size_t by) const { return {begin + by, end + by}; }
  bool operator==(const Range& other) const { return begin == other.begin && end == other.end; }
};

/// The items in both ranges; if there are none, an empty range at one end of `window`.
inline Range overlap(Range range, Range window) {
  return {std::clamp(range.begin, window.begin, window.end),
          std::clamp(range.end, window.begin, window.end)};
}

/// Part `index` of `total` items cut into `parts`. The first `total % parts` get one item more.
inline Range even_part(std::size_t total, std::size_t parts, std::size_t index) {
  const auto start = [&](std::size_t i) {
    return i * (total / parts) + std::min(i, total % parts);
  };
  return {start(index), start(index + 1)};
}

inline std::vector<Range> even_parts(std::size_t total, std::size_t parts) {
  std::vector<Range> ranges(parts);
  for (std::size_t i = 0; i < parts; ++i) ranges[i] = even_part(total, parts, i);
  return ranges;
}

/// MPI counts in int, so more than this many bytes travel in several calls.
constexpr std::size_t max_bytes_per_call = std::size_t{1} << 30;

/// Cuts `total` items into the fewest pieces of at most `longest`. There is always one.
inline std::vector<Range> pieces(std::size_t total, std::size_t longest) {
  return even_parts(total, total == 0 ? 1 : (total - 1) / longest + 1);
}

/// The same for the items of `range`.
inline std::vector<Range> pieces(Range range, std::size_t longest) {
  std::vector<Range> ranges = pieces(range.size(), longest);
  for (Range& piece : ranges) piece = piece.shifted(range.begin);
  return ranges;
}

}  // namespace mpilab
