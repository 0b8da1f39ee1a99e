#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "common/tuning/buffer.hpp"

namespace mpilab {

/// Text as UTF-8 without a byte-order mark. It points into `bytes` where that needs no conversion.
struct Utf8Text {
  std::string_view text;
  Buffer<char> converted;
};

/// Whether ICU has a converter of this name.
bool is_known_encoding(const std::string& name);

/// Whether UTF-8 text starts with a letter of any script.
bool starts_with_letter(std::string_view text);

struct Encoding {
  std::string name;
  std::size_t mark_bytes;  // of the byte-order mark

  bool is_utf8() const;
};

/// What the byte-order mark at the start of `bytes` says, or else `unmarked`.
Encoding encoding_of(std::string_view bytes, const std::string& unmarked);

/// This much of a file's start shows what kind of file it is.
constexpr std::size_t telling_bytes = 4096;

/// "a PDF document" or the like, if `bytes` start as a file that is no text. Otherwise empty.
std::string_view document_kind(std::string_view bytes);

/// As encoding_of, but throws InputError for a document, and for UTF-16 or UTF-32 whose byte order
/// nothing gives. That error ends with `advice`.
Encoding encoding_of_text(std::string_view bytes, const std::string& name,
                          const std::string& unmarked, std::string_view advice);

/// Converts from what the byte-order mark says, or else from `encoding`. Bytes that are taken as
/// UTF-8 are passed through unchecked. Errors name the file as `name` and end with `advice`.
Utf8Text to_utf8(std::string_view bytes, const std::string& name,
                 const std::string& encoding = "UTF-8",
                 std::string_view advice = "save it as UTF-8");

}  // namespace mpilab
