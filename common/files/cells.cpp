#include "common/files/cells.hpp"

#include <algorithm>

namespace mpilab {

Cells split_cells(std::string_view line, char delimiter, std::size_t most) {
  constexpr std::string_view padding = " \t\"";
  Cells cells;
  bool quoted = false;
  for (std::size_t start = 0, at = 0; at <= line.size() && cells.size() < most; ++at) {
    if (at < line.size() && line[at] == '"') quoted = !quoted;
    if (at < line.size() && (quoted || line[at] != delimiter)) continue;
    std::string_view cell = line.substr(start, at - start);
    cell.remove_prefix(std::min(cell.find_first_not_of(padding), cell.size()));
    cell.remove_suffix(cell.size() - (cell.find_last_not_of(padding) + 1));
    if (delimiter != ' ' || at > start) cells.push_back(cell);
    start = at + 1;
  }
  return cells;
}

}  // namespace mpilab
