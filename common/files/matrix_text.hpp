#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mpilab {

using Fields = std::vector<std::string>;

/// The fields of a line, in lower case, whatever parts them. It stops once there are too many for a
/// matrix.
Fields split_fields(std::string_view line);

std::optional<float> number_in(std::string_view field);
bool is_word(const std::string& field);
bool is_rule(const std::string& field);

struct MatrixRow {
  std::size_t line;
  std::vector<float> cells;
};

/// The numbers in a matrix file, without its titles, labels, rules and comments.
struct MatrixText {
  std::vector<MatrixRow> rows;
  std::optional<std::int64_t> initiator;
  std::size_t initiator_line = 0;
};

/// Finds the rows, whatever their lengths and values. Throws InputError.
MatrixText scan_matrix(std::string_view text, const std::string& name);

}  // namespace mpilab
