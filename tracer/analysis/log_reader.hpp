// Reads logs. The traced program could have written anything in their place, so nothing is
// trusted: what comes out has every rank, link and enumerator in range.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <ranges>
#include <span>
#include <vector>

#include "tracer/log_format.hpp"

namespace mpilab::tracer {

/// Like std::views::enumerate, but the index is a std::uint32_t, as record and message indices are.
auto enumerate_u32(auto& items) {
  return std::views::zip(std::views::iota(std::uint32_t{0}), items);
}

struct RankLog {
  bool present = false;
  bool damaged = false;  ///< `records` holds what came before the damage.
  Header header;
  std::vector<Record> records;
  std::vector<std::int64_t> list_words;
  std::vector<std::size_t> list_starts;
  std::vector<Glimpse> glimpses;

  [[nodiscard]] bool marked(std::uint32_t bits) const { return (header.pulse.marks & bits) != 0; }
  /// Empty if there is no such list. Its numbers may be anything.
  [[nodiscard]] std::span<const std::int64_t> list(std::uint64_t number) const;
  [[nodiscard]] std::vector<Part> parts(const Record& collective) const;
  /// Whether the records are all of the rank's communication so far, on the communicators that the
  /// tracer knows.
  [[nodiscard]] bool complete() const;
  /// The record that started what `index` waits for, or else `index` itself.
  [[nodiscard]] RecordIndex operation_of(RecordIndex index) const {
    return records[index].role == Role::await ? records[index].link : index;
  }
  /// The first record of the call that `index` belongs to.
  [[nodiscard]] RecordIndex call_of(RecordIndex index) const;
  /// All records of the call that starts at `first`.
  [[nodiscard]] std::span<const Record> call_at(RecordIndex first) const;
};

/// One log for each rank.
using Logs = std::vector<RankLog>;

/// Accepts any bytes.
RankLog parse_log(std::span<const std::byte> bytes, int ranks,
                  std::span<const std::byte> lists = {});

struct LogFolder {
  std::filesystem::path path;
  int ranks = 0;
  std::size_t limit_bytes = 0;  ///< No more than this is read of each log.

  [[nodiscard]] Logs read() const;
  /// Reads a few bytes only. Empty until the rank has finished MPI_Init.
  [[nodiscard]] std::optional<Pulse> pulse(int rank) const;
};

}  // namespace mpilab::tracer
