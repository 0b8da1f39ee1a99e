#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace mpilab {

using Cells = std::vector<std::string_view>;

/// The cells of a line as a spreadsheet saves it, without their quotes and padding. Empty cells
/// count, unless the delimiter is a space. It stops after `most`.
Cells split_cells(std::string_view line, char delimiter, std::size_t most);

}  // namespace mpilab
