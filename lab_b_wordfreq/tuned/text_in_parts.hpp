#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "common/files/windowed_file.hpp"
#include "common/tuning/kernel.hpp"
#include "words.hpp"

namespace mpilab {

/// Where the text lies in `file`. Throws InputError unless it is UTF-8, by its byte-order mark or
/// else by `encoding`.
Range locate_text(const WindowedFile& file, const std::string& encoding);

/// Reads any part of a UTF-8 file, a window at a time. A word belongs to the part that it starts
/// in.
struct TextInParts {
  using Take = std::function<void(std::string_view words)>;

  const WindowedFile& file;
  Range text;  // from locate_text
  WordRule rule;
  Kernel kernel;
  /// A word of more bytes than this may be cut short, though never to this many or fewer.
  std::size_t longest_word;
  /// A block is checked and then taken while it is still in the cache.
  std::size_t block_bytes = std::size_t{256} << 10;
  std::size_t window_bytes = WindowedFile::window_bytes;

  /// Hands the words of `part` to `take`, in blocks of valid UTF-8. Stops at an invalid sequence
  /// and returns its offset in the file, or else npos.
  std::size_t read(Range part, const Take& take) const;

  /// Throws the InputError for the first invalid sequence. Finding its line reads all before it.
  [[noreturn]] void refuse(std::size_t invalid) const;
};

}  // namespace mpilab
