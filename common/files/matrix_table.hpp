#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace mpilab {

/// If `text` is a table in which a cell's place matters, because some are empty or a name has
/// several words: the same lines without the names, and with 0 in each empty cell.
std::optional<std::string> plain_table(std::string_view text);

}  // namespace mpilab
