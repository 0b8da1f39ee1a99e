#include "common/files/network.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "common/command/errors.hpp"
#include "common/files/encoding.hpp"
#include "common/files/input_file.hpp"
#include "common/files/matrix_table.hpp"
#include "common/files/matrix_text.hpp"

namespace mpilab {
namespace {

void check_square(const std::vector<MatrixRow>& rows, const std::string& name) {
  if (rows.empty()) throw InputError("{}: there is no matrix of 0s and 1s in this file", name);
  const auto width_of = [](const MatrixRow& row) { return row.cells.size(); };
  // If any row is as long as a square needs, the others are the ones at fault.
  const bool any_fits = std::ranges::contains(rows, rows.size(), width_of);
  const std::size_t width = any_fits ? rows.size() : width_of(rows[0]);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (width_of(rows[i]) != width) {
      throw InputError("{}: line {}: the matrix is ragged: row {} has {} entries, expected {}",
                       name, rows[i].line, i, width_of(rows[i]), width);
    }
  }
  if (width != rows.size()) {
    throw InputError("{}: line {}: the matrix is not square: it has {} rows of {} entries", name,
                     rows.back().line, rows.size(), width);
  }
  if (width > max_network_nodes) {
    throw InputError("{}: the limit is {} nodes", name, max_network_nodes);
  }
}

Network network_from(const std::vector<MatrixRow>& rows, const std::string& name) {
  Network network{static_cast<int>(rows.size()), {}, {}};
  for (int i = 0; i < network.nodes; ++i) {
    for (int j = 0; j < network.nodes; ++j) {
      const float cell = i == j ? 0 : rows[i].cells[j];
      if (cell != 0 && cell != 1) {
        throw InputError("{}: line {}: row {}, column {} is {}, not 0 or 1", name, rows[i].line, i,
                         j, std::isnan(cell) ? "no number" : fmt::to_string(cell));
      }
      if (cell == 1 && rows[j].cells[i] == 0) {
        throw InputError(
            "{0}: line {1}: one-way link: row {2}, column {3} is 1 but row {3}, column {2} is 0 "
            "(counting from 0); the matrix must be symmetric",
            name, rows[i].line, i, j);
      }
      network.links.push_back(cell == 1 ? 1 : 0);
    }
  }
  return network;
}

void check_connected(const Network& network, const std::string& name) {
  const int start = network.initiator.value_or(0);
  std::vector<bool> reached(network.nodes);
  reached[start] = true;
  for (std::vector<int> pending{start}; !pending.empty();) {
    const int node = pending.back();
    pending.pop_back();
    for (int other = 0; other < network.nodes; ++other) {
      if (!network.linked(node, other) || reached[other]) continue;
      reached[other] = true;
      pending.push_back(other);
    }
  }
  std::vector<int> unreachable;
  for (int node = 0; node < network.nodes; ++node) {
    if (!reached[node]) unreachable.push_back(node);
  }
  if (!unreachable.empty()) {
    throw InputError("{}: the network is not connected; unreachable from node {}: {}", name, start,
                     fmt::join(unreachable, ", "));
  }
}

/// Whether the lines below the first are pairs of nodes, perhaps with a weight. In a square, a
/// value above 1 is a weight instead, unless it is on the diagonal.
bool is_edge_list(std::string_view text) {
  std::vector<Fields> lines;
  while (!text.empty() && lines.size() < 100) {
    Fields fields = split_fields(take_line(text));
    std::erase_if(fields, [](const std::string& field) { return is_rule(field) || field == "->"; });
    if (!fields.empty() && fields[0] != "initiator") lines.push_back(std::move(fields));
  }
  const auto is_edge = [](const Fields& line) {
    return line.size() > 1 && line.size() < 5 && is_word(line[0]) == is_word(line[1]) &&
           line[0] != line[1] && (line.size() < 4 || is_word(line[2]));
  };
  if (lines.size() < 2 || !std::all_of(lines.begin() + 1, lines.end(), is_edge)) return false;
  std::set<std::string> nodes;
  bool is_hollow_square = true;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].size() != lines.size() || number_in(lines[i][i]) != 0) is_hollow_square = false;
    if (is_edge(lines[i])) nodes.insert(lines[i].begin(), lines[i].begin() + 2);
  }
  // Words that never recur are prose.
  const bool is_joined = !is_word(lines.back()[0]) || nodes.size() < 2 * lines.size();
  return nodes.size() > 2 && is_joined && !is_hollow_square;
}

void refuse_edge_list(std::string_view text, const std::string& name) {
  if (!is_edge_list(text)) return;
  throw InputError(
      "{}: this looks like an edge list; write an adjacency matrix, whose row i has a 1 in "
      "column j if i and j are neighbours, and 0 elsewhere",
      name);
}

MatrixText checked_matrix(std::string_view text, const std::string& name) {
  MatrixText matrix = scan_matrix(text, name);
  check_square(matrix.rows, name);
  network_from(matrix.rows, name);
  return matrix;
}

/// Most files mean the same whatever parts their cells, so that reading comes first.
MatrixText matrix_in(std::string_view text, const std::string& name) {
  try {
    MatrixText matrix = checked_matrix(text, name);
    const std::vector<MatrixRow>& rows = matrix.rows;
    // ",1" above "1," is not a size above one node, and "0 1" above "1 2" may be two edges.
    const bool may_be_edges = rows.size() == 2 && rows[1].cells[1] > 1;
    if (rows.size() > 1 && !(may_be_edges && is_edge_list(text))) return matrix;
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): what follows throws it again
  }
  try {
    MatrixText matrix = checked_matrix(plain_table(text).value_or(std::string(text)), name);
    if (matrix.rows.size() == 2 && matrix.rows[1].cells[1] > 1) refuse_edge_list(text, name);
    return matrix;
  } catch (const InputError&) {
    refuse_edge_list(text, name);
    throw;
  }
}

}  // namespace

Network parse_network(std::string_view bytes, const std::string& name, std::optional<int> start) {
  const MatrixText matrix = matrix_in(to_utf8(bytes, name).text, name);
  Network network = network_from(matrix.rows, name);
  if (start) {
    if (*start < network.nodes) network.initiator = start;
  } else if (matrix.initiator) {
    if (*matrix.initiator < 0 || *matrix.initiator >= network.nodes) {
      throw InputError("{}: line {}: initiator {} is not a rank from 0 to {}", name,
                       matrix.initiator_line, *matrix.initiator, network.nodes - 1);
    }
    network.initiator = static_cast<int>(*matrix.initiator);
  }
  check_connected(network, name);
  return network;
}

Network read_network(const std::string& path, std::optional<int> start) {
  return parse_network(InputFile(path, max_matrix_bytes).bytes(), path, start);
}

}  // namespace mpilab
