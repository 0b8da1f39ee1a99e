#include "number_marks.hpp"

#include <algorithm>
#include <tuple>

#include "common/command/errors.hpp"
#include "common/files/cells.hpp"

namespace mpilab {
namespace {

bool has_digit_at(std::string_view line, std::size_t at) {
  return at < line.size() && line[at] >= '0' && line[at] <= '9';
}

/// The digits on both sides of the mark at `at`, and those that further marks join to them.
std::string_view run_around(std::string_view line, std::size_t at) {
  std::size_t begin = at;
  std::size_t end = at;
  while (has_digit_at(line, begin - 1)) --begin;
  while (has_digit_at(line, end) || (has_digit_at(line, end + 1) && line[end] == line[at])) ++end;
  return line.substr(begin, end - begin);
}

}  // namespace

MarkCheck::MarkCheck(char mark, std::string_view text)
    : mark_(mark),
      is_settled_(!text.contains(mark)),
      has_quotes_(!is_settled_ && text.contains('"')) {}

void MarkCheck::see_heading(std::string_view line) {
  has_heading_ = true;
  // "a,b" heads two columns, but "Price, in euros" and "Price,in euros;Count" need not.
  const bool is_prose = line.contains(", ") || line.find_first_of(";\t") != line.npos;
  if (mark_ == ',' && !is_prose && split_cells(line, ',', 2).size() > 1) is_settled_ = true;
}

MarkCheck::Likeness MarkCheck::likeness_of(std::string_view run, bool stands_apart) const {
  constexpr std::size_t too_many = 5;  // groups, for 32 bits
  const Cells groups = split_cells(run, mark_, too_many);
  if (groups.size() == too_many) return Likeness::none;
  const auto middle_has = [&](std::size_t digits) {
    return std::all_of(groups.begin() + 1, groups.end() - 1,
                       [&](std::string_view group) { return group.size() == digits; });
  };
  const bool is_padded = std::any_of(groups.begin() + 1, groups.end(), [](std::string_view group) {
    return group.size() > 1 && group[0] == '0';
  });
  const bool may_group = groups[0].size() <= 3 && groups[0][0] != '0' && groups.back().size() == 3;
  if (may_group && middle_has(3)) {
    return mark_ != ' ' || is_padded ? Likeness::strong : Likeness::faint;
  }
  if (mark_ != ',') return Likeness::none;
  if (may_group && middle_has(2)) return Likeness::faint;  // as in India
  if (groups.size() > 2) return Likeness::none;
  if (is_padded) return Likeness::strong;  // from here on, a decimal comma
  return groups[1].size() <= 3 || has_heading_ || stands_apart ? Likeness::faint : Likeness::none;
}

void MarkCheck::see(std::string_view line, std::size_t number) {
  ++lines_;
  const std::string_view start = line.substr(0, 4096);  // which shows how the line is parted
  if (!line.contains(mark_)) return;
  if (start.contains('[') && mark_ != '.') is_settled_ = true;  // a program printed it
  const bool stands_apart = start.contains(';') || start.contains('\t') || start.contains('|');
  const bool has_company = stands_apart || start.contains(mark_ == ',' ? ' ' : ',');
  bool in_quotes = false;
  for (std::size_t at = 0; at < line.size() && is_open(); ++at) {
    if (line[at] == '"') in_quotes = !in_quotes;
    if (line[at] != mark_ || !has_digit_at(line, at - 1) || !has_digit_at(line, at + 1)) continue;
    const std::string_view run = run_around(line, at);
    at = run.data() + run.size() - line.data() - 1;
    const bool has_exponent = mark_ == '.' && line.substr(at + 1, 1).find_first_of("eE") == 0;
    const Likeness likeness = has_exponent ? Likeness::none : likeness_of(run, stands_apart);
    if (likeness == Likeness::none) {
      is_settled_ = true;
      continue;
    }
    is_quoted_ = in_quotes && mark_ != '.';
    is_strong_ = is_strong_ || likeness == Likeness::strong || has_company;
    if (example_line_ == 0 || is_quoted_)
      std::tie(example_line_, example_) = std::pair(number, run);
  }
}

void MarkCheck::finish(const std::string& name) const {
  const bool is_likely = is_strong_ || has_heading_ || lines_ > 1;
  if (!is_quoted_ && (is_settled_ || example_line_ == 0 || !is_likely)) return;
  const std::string_view mark = mark_ == ',' ? "comma" : mark_ == '.' ? "point" : "space";
  throw InputError(
      "{}: line {}: the {} in {} is ambiguous; write whole numbers with digits alone, and part "
      "them with new lines or semicolons",
      name, example_line_, mark, excerpt(example_));
}

}  // namespace mpilab
