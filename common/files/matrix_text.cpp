#include "common/files/matrix_text.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "common/command/command_line.hpp"
#include "common/command/errors.hpp"
#include "common/files/input_file.hpp"
#include "common/files/network.hpp"

namespace mpilab {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t most_with_label = max_network_nodes + 1;

bool made_of(std::string_view text, std::string_view alphabet) {
  return text.find_first_not_of(alphabet) == npos;
}

bool is_bit(const std::string& field) { return number_in(field) == 0 || number_in(field) == 1; }

/// A row that begins with its node's name, such as "A 0 1 0".
bool is_named_row(const Fields& fields) {
  return fields.size() > 2 && is_word(fields[0]) &&
         std::all_of(fields.begin() + 1, fields.end(), is_bit);
}

bool is_title(const Fields& fields) {
  if (fields.size() == 1 && made_of(fields[0], "01")) return false;
  const std::size_t words = std::ranges::count_if(fields, is_word);
  return words > 0 && !is_named_row(fields) && (!is_bit(fields[0]) || 2 * words > fields.size());
}

/// Whether `labels` count up from 0 or from 1, far enough not to be cells.
bool is_numbering(const std::vector<float>& labels) {
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] != labels[0] + static_cast<float>(i)) return false;
  }
  return !labels.empty() && labels.back() > 1 && (labels[0] == 0 || labels[0] == 1);
}

/// Drops a first row that gives the size or numbers the columns. `first` is that row as typed.
void drop_heading(std::vector<MatrixRow>& rows, const Fields& first, const std::string& name) {
  if (rows.size() < 2) return;
  const std::size_t below = rows.size() - 1;
  const std::size_t width = rows[1].cells.size();
  const auto is_size = [&](const std::string& field) {
    return !field.starts_with('0') && number_in(field) == static_cast<float>(below);
  };
  // "1 1" above "1 1" is a two-node matrix, not a size above a row that is too long.
  const bool gives_size =
      first.size() <= 2 && std::ranges::all_of(first, is_size) && (below > 1 || width == 1);
  if (gives_size || (rows[0].cells.size() == below && is_numbering(rows[0].cells))) {
    rows.erase(rows.begin());
  } else if (first.size() <= 2 && rows[0].cells[0] > 1 && rows[0].cells.size() != width) {
    throw InputError("{}: line {}: this gives the size as {}, but {} rows follow", name,
                     rows[0].line, rows[0].cells[0], below);
  }
}

void drop_row_numbers(std::vector<MatrixRow>& rows) {
  std::vector<float> first_column;
  for (const MatrixRow& row : rows) {
    if (row.cells.size() != rows.size() + 1) return;
    first_column.push_back(row.cells[0]);
  }
  if (!is_numbering(first_column)) return;
  for (MatrixRow& row : rows) row.cells.erase(row.cells.begin());
}

MatrixRow row_from(const Fields& fields, std::size_t line, const std::string& name) {
  MatrixRow row{line, {}};
  if (fields.size() == 1 && made_of(fields[0], "01")) {
    for (const char digit : std::string_view(fields[0]).substr(0, most_with_label + 1)) {
      row.cells.push_back(digit == '1' ? 1 : 0);
    }
    return row;
  }
  for (std::size_t i = is_named_row(fields) ? 1 : 0; i < fields.size(); ++i) {
    // A dash or an x often marks the diagonal; anywhere else the caller refuses it.
    const bool is_mark = fields[i] == "-" || fields[i] == "x";
    const std::optional<float> cell = is_mark ? NAN : number_in(fields[i]);
    if (!cell) {
      throw InputError("{}: line {}: {} is not 0 or 1; put # before a comment", name, line,
                       excerpt(fields[i]));
    }
    row.cells.push_back(*cell);
  }
  return row;
}

void note_initiator(MatrixText& matrix, const Fields& fields, std::size_t line,
                    const std::string& name) {
  const auto rank = fields.size() == 2 ? parse_integer(fields[1]) : std::nullopt;
  if (!rank) throw InputError("{}: line {}: expected 'initiator' and one rank", name, line);
  if (matrix.initiator && matrix.initiator != rank) {
    throw InputError("{}: line {}: line {} names another initiator", name, line,
                     matrix.initiator_line);
  }
  matrix.initiator = rank;
  matrix.initiator_line = line;
}

}  // namespace

Fields split_fields(std::string_view line) {
  line = line.substr(0, std::min(line.find_first_of("#%"), line.find("//")));
  // Spreadsheets that write 1,0 for 1.0 put semicolons or tabs between the cells.
  const std::size_t last_digit = line.find_last_of("0123456789");
  const bool decimal_comma = line.find_first_of(";\t", line.find_first_of("01")) < last_digit;

  Fields fields(1);
  for (std::size_t i = 0; i < line.size() && fields.size() <= most_with_label + 1; ++i) {
    const bool no_break_space = line.substr(i, 2) == "\xC2\xA0";
    const char c = no_break_space ? line[++i] : line[i];
    if (c == ',' && decimal_comma && !fields.back().empty() && line.substr(i + 1, 1) == "0") {
      fields.back() += '.';
    } else if (!no_break_space && !std::string_view(" \t\f\x1a,;|:=\"'[]{}()").contains(c)) {
      fields.back() += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    } else if (!fields.back().empty()) {
      fields.emplace_back();
    }
  }
  if (fields.back().empty()) fields.pop_back();
  return fields;
}

std::optional<float> number_in(std::string_view field) {
  if (field == "true" || field == "false") return field == "true" ? 1.0F : 0.0F;
  if (field.starts_with('+')) field.remove_prefix(1);
  float value = 0;
  const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), value);
  if (error != std::errc{} || end != field.data() + field.size()) return std::nullopt;
  return value;
}

bool is_word(const std::string& field) { return !number_in(field); }
bool is_rule(const std::string& field) { return made_of(field, "-+_`"); }

MatrixText scan_matrix(std::string_view text, const std::string& name) {
  MatrixText matrix;
  Fields first_row;
  for (std::size_t line = 1; !text.empty(); ++line) {
    Fields fields = split_fields(take_line(text));
    if (std::ranges::all_of(fields, is_rule)) continue;
    if (fields[0] == "initiator") {
      note_initiator(matrix, fields, line, name);
      continue;
    }
    const bool marks_diagonal = (fields[0] == "-" || fields[0] == "x") && is_named_row(fields);
    if (matrix.rows.empty() && marks_diagonal) fields[0][0] = '0';
    // One row so far may be the size line, and column names may follow that.
    const bool above_rows =
        matrix.rows.empty() || (matrix.rows.size() == 1 && std::ranges::all_of(fields, is_word));
    if (above_rows && is_title(fields)) continue;

    if (matrix.rows.empty()) first_row = fields;
    matrix.rows.push_back(row_from(fields, line, name));
    if (std::max(matrix.rows.size(), matrix.rows.back().cells.size()) > most_with_label) {
      throw InputError("{}: line {}: the limit is {} nodes", name, line, max_network_nodes);
    }
  }
  drop_heading(matrix.rows, first_row, name);
  drop_row_numbers(matrix.rows);
  return matrix;
}

}  // namespace mpilab
