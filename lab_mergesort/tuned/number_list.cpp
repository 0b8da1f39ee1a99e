#include "number_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "common/command/errors.hpp"
#include "common/files/encoding.hpp"
#include "common/files/input_file.hpp"
#include "common/files/output_file.hpp"
#include "common/partition.hpp"
#include "number_marks.hpp"
#include "row_labels.hpp"

namespace mpilab {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr auto npos = std::string_view::npos;

constexpr std::array<bool, 256> separators = [] {
  std::array<bool, 256> table{};
  for (const char c : std::string_view(" \t\f\v\x1a,;|\"[]")) table[c] = true;
  return table;
}();

bool is_separator(unsigned char c) { return separators[c]; }

inline std::string_view take_field(std::string_view& line) {
  const auto begin = std::ranges::find_if_not(line, is_separator);
  const auto end = std::find_if(begin, line.end(), is_separator);
  line = {end, line.end()};
  return {begin, end};
}

/// Takes "+7", "7.0" and "7e+00", as spreadsheets and NumPy write them, and a typeset minus.
std::errc parse_real(std::string_view field, std::int32_t& value) {
  const char* const end = field.data() + field.size();
  constexpr std::string_view minus = "\u2212";
  const bool negated = field.starts_with(minus);
  const std::size_t sign_size = negated ? minus.size() : field.starts_with('+') ? 1 : 0;
  field.remove_prefix(sign_size);
  double real = 0;
  const auto [stop, error] = std::from_chars(field.data(), end, real);
  const bool two_signs = sign_size > 0 && field.starts_with('-');
  if (error != std::errc{} || stop != end || two_signs) return std::errc::invalid_argument;
  if (negated) real = -real;
  if (real != std::trunc(real)) return std::errc::argument_out_of_domain;
  if (real < INT32_MIN || real > INT32_MAX) return std::errc::result_out_of_range;
  value = static_cast<std::int32_t>(real);
  return {};
}

inline std::errc parse_value(std::string_view field, std::int32_t& value) {
  const char* const end = field.data() + field.size();
  const auto plain = std::from_chars(field.data(), end, value);
  return plain.ptr == end ? plain.ec : parse_real(field, value);
}

/// What an export leaves where a value is missing. It must not pass for a heading or a comment.
bool starts_with_gap(std::string_view line) {
  constexpr std::array gaps{"n/a",     "N/A",   "NA",    "null",   "NULL",    "None",  "#N/A",
                            "#DIV/0!", "#NUM!", "#REF!", "#NAME?", "#VALUE!", "#NULL!"};
  return std::ranges::contains(gaps, take_field(line));
}

std::string_view without_comment(std::string_view line) {
  const std::size_t hash = line.find('#');
  return hash == npos || starts_with_gap(line.substr(hash)) ? line : line.substr(0, hash);
}

/// A title or a column's name: it starts with a letter, and none of its fields is a number.
bool is_heading(std::string_view line) {
  std::string_view field = take_field(line);
  if (!starts_with_letter(field)) return false;
  for (std::int32_t ignored = 0; !field.empty(); field = take_field(line)) {
    if (parse_value(field, ignored) != std::errc::invalid_argument) return false;
  }
  return true;
}

/// A list below its headings.
struct Body {
  std::string_view text;
  std::size_t first_line = 1;
  std::string_view heading;  // the last of them
  std::size_t heading_line = 0;
  bool has_comments = false;
};

/// A whole list may be on one line, and its start is enough to show its form.
constexpr std::size_t longest_heading = 1 << 16;

std::string_view start_of_line(std::string_view text) {
  text = text.substr(0, longest_heading);
  return take_line(text);
}

Body body_of(std::string_view text) {
  Body body{text, 1, {}, 0, text.contains('#')};
  for (; !text.empty(); ++body.first_line, body.text = text) {
    if (start_of_line(text).size() == longest_heading) break;
    const std::string_view line = without_comment(take_line(text));
    if (std::ranges::all_of(line, is_separator)) continue;
    const bool heads = is_heading(line) && !starts_with_gap(line);
    if (!heads && !numbers_the_columns(line)) break;
    body.heading = line;
    body.heading_line = body.first_line;
  }
  return body;
}

/// Removes the first line from `text`, and returns the part of it that holds values.
std::string_view take_values(std::string_view& text, const Body& body, const RowLabels& labels) {
  const std::string_view line = labels.cut_from(take_line(text));
  return body.has_comments ? without_comment(line) : line;
}

[[noreturn]] void refuse_value(std::string_view field, std::errc error, const std::string& place) {
  std::string_view cause = "not an integer; put # before a comment";
  if (error == std::errc::result_out_of_range) {
    cause = "outside the range of 32-bit integers";
  } else if (field.find_first_of(digits) == 0) {
    cause = "not an integer; write it with no fraction, unit or thousands separator";
  }
  throw InputError("{}: {} is {}", place, excerpt(field), cause);
}

/// Reads every value, and throws InputError unless the list has one meaning.
std::size_t count_values(const Body& body, RowLabels labels, const std::string& name) {
  std::array marks{MarkCheck('.', body.text), MarkCheck(',', body.text), MarkCheck(' ', body.text)};
  for (MarkCheck& mark : marks) {
    if (!body.heading.empty()) mark.see_heading(body.heading);
  }
  std::size_t total = 0;
  std::string_view text = body.text;
  for (std::size_t number = body.first_line; !text.empty(); ++number) {
    std::string_view line = take_values(text, body, labels);
    if (line.empty()) continue;
    for (MarkCheck& mark : marks) {
      if (mark.is_open()) mark.see(line, number);
    }
    std::int32_t first = 0;
    std::size_t count = 0;
    for (auto field = take_field(line); !field.empty(); field = take_field(line)) {
      std::int32_t other = 0;
      const std::errc error = parse_value(field, count++ == 0 ? first : other);
      if (error == std::errc{}) continue;
      if (field.contains('.')) marks[0].finish(name);
      refuse_value(field, error, fmt::format("{}: line {}", name, number));
    }
    if (count > 1) labels.see(first, number);
    total += count;
  }
  if (total == 0 && !body.heading.empty()) {
    throw InputError("{}: line {}: there is text but no integer", name, body.heading_line);
  }
  for (const MarkCheck& mark : marks) mark.finish(name);
  labels.finish(name);
  return total;
}

/// Hands on the values as text, a piece at a time, with `separator` between them.
template <class Write>
void format_numbers(std::span<const std::int32_t> values, char separator, Write write) {
  for (const Range piece : pieces(values.size(), 1 << 16)) {
    std::string text;
    for (std::size_t i = piece.begin; i < piece.end; ++i) {
      const fmt::format_int value(values[i]);
      text.append(value.data(), value.size()).push_back(i + 1 < values.size() ? separator : '\n');
    }
    write(text);
  }
}

}  // namespace

void require_room_to_sort(std::size_t count) {
  // The values, and the half of them that arrives last.
  require_memory((count + count / 2) * sizeof(std::int32_t),
                 fmt::format("sorting {} values", count));
}

Buffer<std::int32_t> parse_numbers(std::string_view bytes, const std::string& name) {
  const Utf8Text utf8 = to_utf8(bytes, name);
  const Body body = body_of(utf8.text);
  const RowLabels labels(body.heading, start_of_line(body.text));
  const std::size_t count = count_values(body, labels, name);
  require_room_to_sort(count);
  Buffer<std::int32_t> values(count);
  std::int32_t* next = values.data();
  for (std::string_view text = body.text; !text.empty();) {
    std::string_view line = take_values(text, body, labels);
    for (auto field = take_field(line); !field.empty(); field = take_field(line)) {
      [[maybe_unused]] const std::errc checked_above = parse_value(field, *next++);
    }
  }
  return values;
}

Buffer<std::int32_t> read_numbers(const std::string& path) {
  return parse_numbers(InputFile(path).bytes(), path);
}

void write_numbers(const std::string& path, std::span<const std::int32_t> values) {
  OutputFile file(path);
  format_numbers(values, '\n', [&](std::string_view text) { file.write(text); });
  file.commit();
}

void print_numbers(std::span<const std::int32_t> values) {
  format_numbers(values, ' ', [](std::string_view text) { fmt::print("{}", text); });
  if (values.empty()) fmt::print("\n");
}

}  // namespace mpilab
