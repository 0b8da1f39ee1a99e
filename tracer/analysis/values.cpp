#include "tracer/analysis/values.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "tracer/signature.hpp"

namespace mpilab::tracer {
namespace {

constexpr int most_values = 4;

template <typename Number>
Number read_as(std::string_view bytes) {
  Number number{};
  std::memcpy(&number, bytes.data(), std::min(sizeof number, bytes.size()));
  return number;
}

std::string real_text(std::string_view bytes) {
  const long double number = bytes.size() == sizeof(float)    ? read_as<float>(bytes)
                             : bytes.size() == sizeof(double) ? read_as<double>(bytes)
                                                              : read_as<long double>(bytes);
  std::array<char, 32> text{};
  const auto written = std::to_chars(text.begin(), text.end(), static_cast<double>(number),
                                     std::chars_format::general, 6);
  return {text.begin(), written.ptr};
}

std::string whole_text(std::string_view bytes, bool is_signed) {
  const auto unused = static_cast<unsigned>(64 - 8 * std::min<std::size_t>(bytes.size(), 8));
  const auto bits = read_as<std::uint64_t>(bytes);
  return is_signed ? std::to_string(static_cast<std::int64_t>(bits << unused) >> unused)
                   : std::to_string(bits);
}

std::string value_text(const Basic& type, std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  const auto first = static_cast<unsigned char>(bytes[0]);
  switch (type.family) {
    case Family::real:
      return real_text(bytes);
    case Family::complex: {
      const std::string imaginary = real_text(bytes.substr(bytes.size() / 2));
      return real_text(bytes.substr(0, bytes.size() / 2)) + (imaginary[0] == '-' ? "" : "+") +
             imaginary + 'i';
    }
    case Family::truth:
      return read_as<std::uint64_t>(bytes) != 0 ? "true" : "false";
    case Family::byte:
    case Family::packed:
      return {'0', 'x', digits[first / 16], digits[first % 16]};
    default:
      return whole_text(bytes, type.family != Family::natural && !type.name.starts_with("MPI_U"));
  }
}

/// Characters are text up to their null, unless they hold what no text does. Bytes must all be.
bool is_text(const Run& run, std::string_view bytes) {
  const auto is_plain = [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); };
  if (run.type().family == Family::byte) {
    return bytes.size() > 1 && std::ranges::all_of(bytes, is_plain);
  }
  const auto is_control = [](unsigned char c) { return c < ' ' && (c < '\t' || c > '\r'); };
  const std::string_view text = bytes.substr(0, bytes.find('\0'));
  return run.type().name == "MPI_CHAR" && !text.empty() && std::ranges::none_of(text, is_control);
}

/// `seen` is the start of `total` bytes.
std::string first_values(const Signature& runs, std::string_view seen, std::uint64_t total) {
  std::string text;
  std::uint64_t used = 0;
  std::int64_t done_of_run = 0;
  for (std::size_t run = 0, shown = 0; shown < most_values && used < total; ++shown) {
    const Run& now = runs[run % runs.size()];
    const std::string_view rest = seen.substr(used);
    if (std::ssize(rest) < now.size) break;
    text += shown == 0 ? "" : ", ";
    const std::uint64_t length = runs.size() == 1 ? total : now.bytes();
    if (const auto letters = rest.substr(0, length); done_of_run == 0 && is_text(now, letters)) {
      const std::string_view word = letters.substr(0, letters.find('\0'));
      const bool is_cut = word.size() == letters.size() && letters.size() < length;
      text += '"' + std::string{word} + (is_cut ? "…\"" : "\"");
      if (runs.size() == 1) return text;
      used += length;
      ++run;
      if (used > seen.size()) break;
      continue;
    }
    text += value_text(now.type(), rest.substr(0, static_cast<std::size_t>(now.size)));
    used += static_cast<std::uint64_t>(now.size);
    if (++done_of_run == now.count) {
      done_of_run = 0;
      ++run;
    }
  }
  return used < total && !text.empty() ? text + ", …" : text;
}

}  // namespace

Values values_in(const RankLog& log, const Glimpse& glimpse) {
  const Record& record = log.records[glimpse.record];
  Part data{.bytes = static_cast<std::int64_t>(record.bytes),
            .signature = static_cast<std::int64_t>(record.list)};
  if (record.role == Role::collective) {
    const std::vector<Part> parts = log.parts(record);
    const auto part = std::ranges::find_if(parts, [&](const Part& each) {
      // What a reduction gives is of the same kind as its result.
      return each.bytes > 0 && (record.link != 0 || (each.gives == 0) == (glimpse.is_result != 0));
    });
    data = part == parts.end() ? Part{} : *part;
  }
  const Signature runs = signature_in(log.list(static_cast<std::uint64_t>(data.signature)));
  const std::string_view seen{glimpse.data.data(), glimpse.bytes};
  const auto block = static_cast<std::uint64_t>(data.bytes);
  // A root's buffer goes on with the blocks of the other ranks.
  const std::uint64_t total = std::max<std::uint64_t>(block, seen.size());
  return {in_words(runs, block), runs.empty() ? "" : first_values(runs, seen, total)};
}

}  // namespace mpilab::tracer
