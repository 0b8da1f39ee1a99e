#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace mpilab {

/// Whether `line` is what pandas writes above columns that have no names: ",0" or ",0,1".
bool numbers_the_columns(std::string_view line);

/// The labels that pandas and R write before each row. Under an empty heading they are cut off. A
/// first column that only looks like them is refused.
class RowLabels {
 public:
  /// `heading` is the line above the first row, if there is one.
  RowLabels(std::string_view heading, std::string_view first_row);

  std::string_view cut_from(std::string_view line) const;

  /// Takes the first value of each row that has several.
  void see(std::int32_t first, std::size_t line);
  void finish(const std::string& name) const;

 private:
  char delimiter_;
  std::size_t labels_ = 0;  // cells before each row's values
  bool has_heading_;
  bool is_named_so_ = false;
  bool is_counting_ = true;
  std::size_t rows_ = 0;
  std::size_t first_line_ = 0;
  std::int64_t previous_ = 0;
};

}  // namespace mpilab
