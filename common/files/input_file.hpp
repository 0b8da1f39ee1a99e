#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "common/tuning/buffer.hpp"

namespace mpilab {

/// A whole file, mapped read-only. Throws InputError for one that is unreadable, or larger than
/// `max_bytes` or than memory.
class InputFile {
 public:
  explicit InputFile(const std::string& path, std::size_t max_bytes = SIZE_MAX);

  std::string_view bytes() const {
    return {static_cast<const char*>(pages_.get()), pages_.get_deleter().bytes};
  }

  /// Reads `part` of bytes() now, so that page faults cannot leak into a timed phase later.
  void page_in(std::string_view part) const;

  /// Gives back the memory that holds the first `count` bytes. They stay readable.
  void page_out(std::size_t count) const;

 private:
  Pages pages_{nullptr, Unmap{0}};
};

/// The one-based line on which `offset` lies. A line ends with LF, CRLF or CR.
std::size_t line_number(std::string_view text, std::size_t offset);

/// Removes the first line from `text`, and returns it without its ending.
std::string_view take_line(std::string_view& text);

}  // namespace mpilab
