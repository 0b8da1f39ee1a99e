#include "common/files/matrix_table.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <span>

#include "common/files/cells.hpp"
#include "common/files/input_file.hpp"
#include "common/files/matrix_text.hpp"
#include "common/files/network.hpp"

namespace mpilab {
namespace {

constexpr std::size_t most_cells = max_network_nodes + 8;  // with names, titles and margins

struct TableLine {
  std::string_view text;
  Cells cells;
};

bool is_blank(std::string_view cell) { return cell.empty(); }

bool is_name(std::string_view cell) {
  const auto is_letter = [](unsigned char c) { return c >= 0x80 || std::isalpha(c) != 0; };
  return cell != "x" && cell != "X" && std::ranges::any_of(cell, is_letter) &&
         std::ranges::any_of(split_fields(cell), is_word);
}

char delimiter_of(std::string_view line) {
  for (const char delimiter : {';', '\t', '|', ','}) {
    if (split_cells(line, delimiter, 2).size() > 1) return delimiter;
  }
  return ' ';
}

/// The lines that have cells, from below any title.
std::vector<TableLine> table_lines(std::string_view text) {
  std::vector<TableLine> lines;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    const Fields fields = split_fields(line);
    if (!std::ranges::all_of(fields, is_rule) && fields[0] != "initiator")
      lines.push_back({line, {}});
    if (lines.size() > most_cells) return {};
  }
  const char delimiter = lines.empty() ? ' ' : delimiter_of(lines.back().text);
  for (auto& [line, cells] : lines) {
    cells = split_cells(line, delimiter, most_cells);
    while (delimiter == ' ' && cells.size() > 1 && is_name(cells[1])) cells.erase(cells.begin());
  }
  const auto is_caption = [](const TableLine& line) {
    const auto filled = line.cells.size() - std::ranges::count_if(line.cells, is_blank);
    return filled == 1 && std::ranges::any_of(line.cells, is_name);
  };
  lines.erase(lines.begin(), std::ranges::find_if_not(lines, is_caption));
  return lines;
}

/// Drops the columns at either side that are empty from top to bottom.
void drop_margins(std::vector<TableLine>& lines) {
  std::size_t left = most_cells;
  std::size_t right = 0;
  for (const TableLine& line : lines) {
    for (std::size_t i = 0; i < line.cells.size(); ++i) {
      if (is_blank(line.cells[i])) continue;
      left = std::min(left, i);
      right = std::max(right, i + 1);
    }
  }
  for (TableLine& line : lines) {
    line.cells.resize(std::min(right, line.cells.size()));
    const auto margin = static_cast<std::ptrdiff_t>(std::min(left, line.cells.size()));
    line.cells.erase(line.cells.begin(), line.cells.begin() + margin);
  }
}

bool is_header(const Cells& top, std::span<const TableLine> rows) {
  if (std::any_of(top.begin() + 1, top.end(), is_name)) return true;
  if (is_name(top[0])) return top.size() < rows[0].cells.size() || top.size() == rows.size() + 1;
  // Numbers head the columns only beside an empty corner, and only if they cannot be a row.
  if (!is_blank(top[0]) || std::set(top.begin(), top.end()).size() < top.size()) return false;
  if (top == Cells{"", "0", "1"}) return rows[0].cells.size() > 1 && !is_blank(rows[0].cells[1]);
  const auto is_label = [](std::string_view cell) { return number_in(cell) > 1; };
  return top.size() > 2 && std::ranges::any_of(top, is_label) && top.size() == rows.size() + 1;
}

}  // namespace

std::optional<std::string> plain_table(std::string_view text) {
  std::vector<TableLine> lines = table_lines(text);
  const auto is_short = [](const TableLine& line) { return line.cells.size() < 2; };
  if (lines.size() < 2 || is_short(lines.back())) return std::nullopt;
  drop_margins(lines);
  if (std::ranges::any_of(lines, is_short)) return std::nullopt;

  const bool has_header = is_header(lines[0].cells, std::span(lines).subspan(1));
  const auto rows = std::span(lines).subspan(has_header ? 1 : 0);
  const auto all_rows = [&](auto holds) {
    return std::ranges::all_of(rows, holds, &TableLine::cells);
  };
  const bool has_names = all_rows([](const Cells& row) { return is_name(row[0]); });
  const auto all_hold = [&](std::size_t count) {
    return all_rows([&](const Cells& row) { return row.size() == count; });
  };
  const bool has_labels = has_names || (rows.size() > 1 && all_hold(rows.size() + 1));
  // scan_matrix drops the numbers of rows or columns that have no header to go with them.
  const bool may_be_numbered = all_hold(rows.size() + 1) || all_hold(rows.size() - 1);
  if (!(has_header && has_names) && !may_be_numbered && !all_hold(rows.size())) return std::nullopt;

  std::string plain;
  const char* done = text.data();
  for (const TableLine& line : lines) {
    plain.append(done, line.text.data());
    done = line.text.data() + line.text.size();
    if (has_header && &line == lines.data()) continue;
    const bool skips_label = has_labels && (has_header || has_names);
    for (const std::string_view cell : std::span(line.cells).subspan(skips_label ? 1 : 0)) {
      // Among numbers, a word would pass for a title or a name, and #N/A for a comment.
      const bool is_text = is_name(cell) || cell.starts_with('#');
      const bool is_missing = is_text && has_header && has_names && rows.size() > 1;
      plain.append(is_blank(cell) ? "0" : is_missing ? "nan" : cell).push_back(';');
    }
  }
  return plain.append(done, text.data() + text.size());
}

}  // namespace mpilab
