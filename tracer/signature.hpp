// Type signatures: the basic datatypes of which data consists, in order.
//
// Any number of items of one datatype repeat that datatype's own sequence, so a signature is one
// period of runs, which goes on for as many bytes as there are.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mpilab::tracer {

/// The letters are those of wrappers/typed.h.
enum class Family : char {
  integer = 'i',
  natural = 'u',
  real = 'f',
  complex = 'z',
  character = 'c',
  truth = 'b',
  byte = 'y',
  packed = 'k',
};

struct Basic {
  std::string_view name;
  Family family;
};

// clang-format off
inline constexpr auto basics = [] {
  using enum Family;
  return std::to_array<Basic>({
      {"MPI_BYTE", byte}, {"MPI_PACKED", packed}, {"MPI_CHAR", character},
      {"MPI_SIGNED_CHAR", character}, {"MPI_UNSIGNED_CHAR", character}, {"MPI_INT8_T", character},
      {"MPI_UINT8_T", character}, {"MPI_CHARACTER", character}, {"MPI_INTEGER1", character},
      {"MPI_SHORT", integer}, {"MPI_INT", integer}, {"MPI_LONG", integer},
      {"MPI_LONG_LONG_INT", integer}, {"MPI_LONG_LONG", integer}, {"MPI_INT16_T", integer},
      {"MPI_INT32_T", integer}, {"MPI_INT64_T", integer}, {"MPI_AINT", integer},
      {"MPI_OFFSET", integer}, {"MPI_COUNT", integer}, {"MPI_WCHAR", integer},
      {"MPI_INTEGER", integer}, {"MPI_INTEGER2", integer}, {"MPI_INTEGER4", integer},
      {"MPI_INTEGER8", integer}, {"MPI_UNSIGNED_SHORT", natural}, {"MPI_UNSIGNED", natural},
      {"MPI_UNSIGNED_LONG", natural}, {"MPI_UNSIGNED_LONG_LONG", natural},
      {"MPI_UINT16_T", natural}, {"MPI_UINT32_T", natural}, {"MPI_UINT64_T", natural},
      {"MPI_FLOAT", real}, {"MPI_DOUBLE", real}, {"MPI_LONG_DOUBLE", real}, {"MPI_REAL", real},
      {"MPI_DOUBLE_PRECISION", real}, {"MPI_REAL4", real}, {"MPI_REAL8", real},
      {"MPI_C_COMPLEX", complex}, {"MPI_C_FLOAT_COMPLEX", complex},
      {"MPI_C_DOUBLE_COMPLEX", complex}, {"MPI_C_LONG_DOUBLE_COMPLEX", complex},
      {"MPI_CXX_FLOAT_COMPLEX", complex}, {"MPI_CXX_DOUBLE_COMPLEX", complex},
      {"MPI_COMPLEX", complex}, {"MPI_DOUBLE_COMPLEX", complex}, {"MPI_C_BOOL", truth},
      {"MPI_CXX_BOOL", truth}, {"MPI_LOGICAL", truth}});
}();

/// The operators by number. 0 is none, and 1 any of the program's own.
inline constexpr auto operator_names = std::to_array<std::string_view>({
    "", "an operator of its own", "MPI_MAX", "MPI_MIN", "MPI_MAXLOC", "MPI_MINLOC", "MPI_SUM",
    "MPI_PROD", "MPI_LAND", "MPI_BAND", "MPI_LOR", "MPI_BOR", "MPI_LXOR", "MPI_BXOR",
    "MPI_REPLACE", "MPI_NO_OP"});
// clang-format on

struct Run {
  std::int64_t basic = 0;  ///< An index into `basics`.
  std::int64_t size = 1;
  std::int64_t count = 1;

  [[nodiscard]] const Basic& type() const { return basics.at(static_cast<std::size_t>(basic)); }
  [[nodiscard]] std::uint64_t bytes() const { return static_cast<std::uint64_t>(size * count); }
};

/// Empty if it is not known.
using Signature = std::vector<Run>;

/// From a log's list, whose numbers may be anything.
inline Signature signature_in(std::span<const std::int64_t> numbers) {
  constexpr std::int64_t longest = std::int64_t{1} << 40U;
  Signature signature;
  for (; numbers.size() >= 3; numbers = numbers.subspan(3)) {
    const Run run{numbers[0], numbers[1], numbers[2]};
    if (run.basic < 0 || run.basic >= std::ssize(basics) || run.size < 1 || run.size > 64 ||
        run.count < 1 || run.count > longest || signature.size() > 1000) {
      return {};
    }
    signature.push_back(run);
  }
  return signature;
}

enum class Fit : std::uint8_t {
  exact,
  loose,  ///< The standard forbids it, but the bytes mean the same on one kind of machine.
  wrong,
};

inline Fit fit_of(const Run& a, const Run& b) {
  if (a.basic == b.basic) return Fit::exact;
  const bool raw = a.type().family == Family::byte || b.type().family == Family::byte;
  return raw || (a.type().family == b.type().family && a.size == b.size) ? Fit::loose : Fit::wrong;
}

/// How the first `bytes` of the two agree.
inline Fit fit_of(const Signature& a, const Signature& b, std::uint64_t bytes) {
  const auto is_packed = [](const Run& run) { return run.type().family == Family::packed; };
  if (a.empty() || b.empty() || std::ranges::any_of(a, is_packed) ||
      std::ranges::any_of(b, is_packed)) {
    return Fit::exact;
  }
  // Two periodic sequences that agree for the sum of their periods agree for ever.
  const auto length = [&](const Signature& runs, std::size_t index) {
    return runs.size() == 1 ? bytes : runs[index % runs.size()].bytes();
  };
  Fit fit = Fit::exact;
  std::size_t i = 0;
  std::size_t j = 0;
  std::uint64_t end_of_a = length(a, 0);
  std::uint64_t end_of_b = length(b, 0);
  const std::size_t enough = 4 * (a.size() + b.size());
  for (std::uint64_t at = 0; at < bytes && i + j < enough;) {
    fit = std::max(fit, fit_of(a[i % a.size()], b[j % b.size()]));
    at = std::min(end_of_a, end_of_b);
    if (at == end_of_a) end_of_a += length(a, ++i);
    if (at == end_of_b) end_of_b += length(b, ++j);
  }
  return fit;
}

/// `6 MPI_INT`, or `3 x (1 MPI_INT, 2 MPI_DOUBLE)`.
inline std::string in_words(const Signature& runs, std::uint64_t bytes) {
  constexpr std::size_t most_shown = 3;
  const auto items = [](std::uint64_t count, const Run& run) {
    return std::to_string(count) + ' ' + std::string{run.type().name};
  };
  if (bytes == 0) return "nothing";
  if (runs.empty()) return std::to_string(bytes) + " bytes";
  if (runs.size() == 1) return items(bytes / static_cast<std::uint64_t>(runs[0].size), runs[0]);
  std::string words;
  std::uint64_t period = 0;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    period += runs[index].bytes();
    if (index > 0 && index <= most_shown) words += index < most_shown ? ", " : ", ...";
    if (index < most_shown) words += items(runs[index].count, runs[index]);
  }
  return std::to_string(bytes / period) + " x (" + words + ')';
}

}  // namespace mpilab::tracer
