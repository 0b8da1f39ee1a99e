#include "row_labels.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "common/command/errors.hpp"
#include "common/files/cells.hpp"

namespace mpilab {
namespace {

constexpr std::size_t most_columns = 1 << 14;  // of a spreadsheet

char delimiter_in(std::string_view heading) {
  const std::size_t at = heading.find_first_of(",;\t|");
  return at == heading.npos ? ' ' : heading[at];
}

bool names_an_index(std::string_view cell) {
  constexpr std::array names{"id", "idx", "index", "no", "no.", "nr", "nr.", "row", "rowid"};
  std::string lower(cell.substr(0, 8));
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return std::ranges::contains(names, lower);
}

}  // namespace

bool numbers_the_columns(std::string_view line) {
  const Cells cells = split_cells(line, delimiter_in(line), most_columns);
  for (std::size_t i = 1; i < cells.size(); ++i) {
    if (cells[i] != std::to_string(i - 1)) return false;
  }
  return cells.size() > 1 && cells[0].empty();
}

RowLabels::RowLabels(std::string_view heading, std::string_view first_row)
    : delimiter_(delimiter_in(heading)), has_heading_(!heading.empty()) {
  const Cells names = split_cells(heading, delimiter_, most_columns);
  const Cells row = split_cells(first_row, delimiter_, most_columns);
  if (has_heading_ && names.size() == row.size()) {
    labels_ = std::ranges::find_if_not(names, &std::string_view::empty) - names.begin();
  }
  is_named_so_ = std::ranges::any_of(names, names_an_index) ||
                 (row.size() > 1 && row[0] == "[1]");  // as R prints a vector
}

std::string_view RowLabels::cut_from(std::string_view line) const {
  if (labels_ == 0) return line;
  const Cells cells = split_cells(line, delimiter_, labels_ + 1);
  if (cells.size() <= labels_) return line;
  const std::size_t at = cells.back().data() - line.data();
  return line.substr(line[at - 1] == '"' ? at - 1 : at);
}

void RowLabels::see(std::int32_t first, std::size_t line) {
  if (rows_++ == 0) first_line_ = line;
  if (rows_ == 1 ? first != 0 && first != 1 : first != previous_ + 1) is_counting_ = false;
  previous_ = first;
}

void RowLabels::finish(const std::string& name) const {
  const bool counts_rows = is_counting_ && labels_ == 0 && rows_ >= (has_heading_ ? 2 : 3);
  if (!counts_rows && !(is_named_so_ && rows_ > 0)) return;
  throw InputError(
      "{}: line {}: the table is ambiguous, since a column looks like an index of the rows; delete "
      "that column or, if it is to be sorted too, write one value on each line",
      name, first_line_);
}

}  // namespace mpilab
