#include "words.hpp"

#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "common/command/errors.hpp"

namespace mpilab {
namespace {

struct Character {
  UChar32 code;  // negative if the bytes are invalid
  std::size_t size;
};

Character first_character(std::string_view text) {
  const int available = static_cast<int>(std::min<std::size_t>(text.size(), U8_MAX_LENGTH));
  int size = 0;
  UChar32 code = 0;
  U8_NEXT(reinterpret_cast<const std::uint8_t*>(text.data()), size, available, code);
  return {code, static_cast<std::size_t>(size)};
}

bool is_letter(UChar32 code, WordRule rule) {
  if (rule.course) return code >= 'A' && code <= 'z';
  if (code < 0x80) return (code >= 'A' && code <= 'Z') || (code >= 'a' && code <= 'z');
  return (U_GET_GC_MASK(code) & (U_GC_L_MASK | U_GC_M_MASK)) != 0;
}

}  // namespace

std::size_t first_letter_size(std::string_view text, WordRule rule) {
  if (text.empty()) return 0;
  const Character first = first_character(text);
  return is_letter(first.code, rule) ? first.size : 0;
}

std::size_t last_letter_size(std::string_view text, WordRule rule) {
  if (text.empty()) return 0;
  std::size_t start = text.size() - 1;
  while (start > 0 && U8_IS_TRAIL(text[start])) --start;
  return first_letter_size(text.substr(start), rule);
}

std::size_t word_size(std::string_view text, WordRule rule) {
  std::size_t size = 0;
  while (const std::size_t letter = first_letter_size(text.substr(size), rule)) size += letter;
  return size;
}

std::string_view take_word(std::string_view& text, WordRule rule) {
  while (!text.empty() && first_letter_size(text, rule) == 0) {
    text.remove_prefix(first_character(text).size);
  }
  const std::string_view word = text.substr(0, word_size(text, rule));
  text.remove_prefix(word.size());
  return word;
}

std::string fold_case(std::string_view word) {
  std::string folded;
  icu::StringByteSink<std::string> sink(&folded);
  // ICU takes under 2 GiB a call. Folding needs no context, so any character may end a piece.
  while (!word.empty()) {
    std::size_t size = std::min<std::size_t>(word.size(), 1 << 20);
    while (size < word.size() && U8_IS_TRAIL(word[size])) ++size;
    UErrorCode status = U_ZERO_ERROR;
    icu::CaseMap::utf8Fold(U_FOLD_CASE_DEFAULT, {word.data(), static_cast<int>(size)}, sink,
                           nullptr, status);
    word.remove_prefix(size);
  }
  return folded;
}

void check_is_word(std::string_view word, WordRule rule) {
  const std::string_view rest = word.substr(word_size(word, rule));
  if (rest.empty()) return;
  const Character first = first_character(rest);
  if (first.code < 0) throw UsageError("WORD could never match: it is not valid UTF-8");
  throw UsageError(
      "WORD '{}' could never match: it holds '{}' (U+{:04X}), and a word is a run of {}", word,
      rest.substr(0, first.size), first.code,
      rule.course ? "ASCII A to z under --words course" : "letters and marks only");
}

std::size_t end_of_cut_word(std::string_view text, std::size_t cut, WordRule rule) {
  const bool follows_letter = last_letter_size(text.substr(0, cut), rule) > 0;
  return follows_letter ? cut + word_size(text.substr(cut), rule) : cut;
}

std::vector<Range> cut_between_words(std::string_view text, std::size_t parts, WordRule rule) {
  std::vector<Range> ranges = even_parts(text.size(), parts);
  std::size_t cut = 0;
  for (Range& range : ranges) {
    range.begin = cut;
    cut = std::max(cut, range.end);
    while (cut < text.size() && U8_IS_TRAIL(text[cut])) ++cut;
    cut = end_of_cut_word(text, cut, rule);
    range.end = cut;
  }
  return ranges;
}

}  // namespace mpilab
