#pragma once

#include <string>
#include <string_view>

#include "common/files/encoding.hpp"
#include "common/files/input_file.hpp"
#include "common/partition.hpp"
#include "common/tuning/kernel.hpp"

namespace mpilab {

/// The offset of the first invalid sequence, or npos.
std::size_t find_invalid_utf8(std::string_view text, Kernel kernel);

/// Throws the InputError for the invalid sequence that `bytes` start with.
[[noreturn]] void refuse_invalid_utf8(const std::string& path, std::size_t line,
                                      std::string_view bytes);

/// A text file as UTF-8. Throws InputError.
class TextFile {
 public:
  TextFile(const std::string& path, const std::string& encoding);

  std::string_view text() const { return utf8_.text; }

  /// Reads every byte, which also keeps page faults out of the timed phases. A long text is shared
  /// among threads, which borrow the cores of the other `ranks` while those wait.
  void validate(Kernel kernel, std::size_t ranks) const;

 private:
  std::size_t find_invalid(Range part, Kernel kernel) const;

  std::string path_;
  InputFile file_;
  Utf8Text utf8_;
};

}  // namespace mpilab
