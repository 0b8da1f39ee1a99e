#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace mpilab {

/// Notices a comma, a point or a space that may lie inside one number, as in 1,234, 7,5, 1.000 or
/// 45 000. One that cannot do so settles the matter for the file.
class MarkCheck {
 public:
  MarkCheck(char mark, std::string_view text);

  /// Whether another line could change the verdict.
  bool is_open() const { return !is_quoted_ && (!is_settled_ || has_quotes_); }

  void see_heading(std::string_view line);
  void see(std::string_view line, std::size_t number);

  /// Throws InputError if the lines so far can be read in two ways.
  void finish(const std::string& name) const;

 private:
  /// How much a run of digits and marks looks like one number. A faint likeness is not enough in a
  /// file of one line, such as "5,3" or "100 200 300".
  enum class Likeness { none, faint, strong };

  Likeness likeness_of(std::string_view run, bool stands_apart) const;

  char mark_;
  bool is_settled_;
  bool has_quotes_;
  bool has_heading_ = false;
  bool is_strong_ = false;
  bool is_quoted_ = false;  // a run is one cell then, whatever parts the others
  std::size_t lines_ = 0;
  std::size_t example_line_ = 0;
  std::string_view example_;
};

}  // namespace mpilab
