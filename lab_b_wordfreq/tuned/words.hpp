#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "common/partition.hpp"

namespace mpilab {

// What a word is. All text here is UTF-8.

struct WordRule {
  bool course = false;  // runs of ASCII A to z, not of Unicode letters and marks
  bool ignore_case = false;
};

/// The length in bytes of the letter that `text` starts with, or 0 if it starts with none.
std::size_t first_letter_size(std::string_view text, WordRule rule);

/// The same for the letter that `text` ends with.
std::size_t last_letter_size(std::string_view text, WordRule rule);

/// The length in bytes of the run of letters that `text` starts with.
std::size_t word_size(std::string_view text, WordRule rule);

/// Removes the first word, and all before it, from `text`. Returns an empty word at the end.
std::string_view take_word(std::string_view& text, WordRule rule);

/// Unicode's full case folding, under which "Straße" and "STRASSE" are one word.
std::string fold_case(std::string_view word);

/// Throws UsageError, with the reason, if `word` could never be found.
void check_is_word(std::string_view word, WordRule rule);

/// Moves `cut`, which lies between characters, to the end of the word that it falls in, if any.
std::size_t end_of_cut_word(std::string_view text, std::size_t cut, WordRule rule);

/// Nearly equal parts of `text`. Each cut moves forward to the end of the word that it falls in.
std::vector<Range> cut_between_words(std::string_view text, std::size_t parts, WordRule rule);

}  // namespace mpilab
