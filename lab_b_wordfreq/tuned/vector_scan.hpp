#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "words.hpp"

namespace mpilab {

/// Counts the whole words that have the bytes of `word`. If the rule ignores case, `word` is in
/// lower case and ASCII capitals match too.
std::uint64_t count_byte_matches(std::string_view text, std::string_view word, WordRule rule);

/// The first byte outside ASCII at or after `from`, or the size of the text.
std::size_t find_non_ascii(std::string_view text, std::size_t from);

/// Given the start of a character in text that is valid so far, returns a start at or after it
/// up to which the text is valid too. It stops short of errors and of the rarer sequences.
std::size_t skip_ordinary_utf8(std::string_view text, std::size_t from);

}  // namespace mpilab
