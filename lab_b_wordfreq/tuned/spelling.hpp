#pragma once

// Unicode writes "é" as one character, or as "e" and an accent. They look alike but do not match,
// so a note says if the text holds the word in the form that was not asked for.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "options.hpp"

namespace mpilab {

struct Spelling {
  std::string word;
  bool composed;  // NFC, not NFD
  std::uint64_t count = 0;
};

/// The forms of `word` that differ from it. Most words have none.
std::vector<Spelling> other_spellings(const std::string& word);

/// Adds to each spelling's count.
void count_spellings(std::string_view text, const WordfreqOptions& options,
                     std::vector<Spelling>& spellings);

/// A line for each spelling that was found.
std::string spelling_notes(const std::vector<Spelling>& spellings);

}  // namespace mpilab
