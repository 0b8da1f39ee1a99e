#include "count_word.hpp"

#include <unicode/utf8.h>

#include "vector_scan.hpp"

namespace mpilab {
namespace {

std::uint64_t count_word_by_word(std::string_view text, std::string_view wanted, WordRule rule) {
  std::uint64_t count = 0;
  for (auto word = take_word(text, rule); !word.empty(); word = take_word(text, rule)) {
    if (rule.ignore_case ? fold_case(word) == wanted : word == wanted) ++count;
  }
  return count;
}

/// Counts the words that hold a letter outside ASCII and fold to `folded`. Their bytes cannot be
/// searched for: the "ß" of a text matches "ss", and the Kelvin sign matches "k".
std::uint64_t count_folded_beyond_ascii(std::string_view text, std::string_view folded,
                                        WordRule rule) {
  std::uint64_t count = 0;
  for (std::size_t at = find_non_ascii(text, 0); at < text.size(); at = find_non_ascii(text, at)) {
    if (first_letter_size(text.substr(at), rule) == 0) {
      ++at;
      continue;
    }
    while (const std::size_t letter = last_letter_size(text.substr(0, at), rule)) at -= letter;
    const std::string_view word = text.substr(at, word_size(text.substr(at), rule));
    if (fold_case(word) == folded) ++count;
    at += word.size();
  }
  return count;
}

}  // namespace

std::uint64_t count_word(std::string_view text, std::string_view word, WordRule rule,
                         Kernel kernel) {
  const std::string wanted = rule.ignore_case ? fold_case(word) : std::string(word);
  if (kernel == Kernel::textbook) return count_word_by_word(text, wanted, rule);
  if (!rule.ignore_case || rule.course) return count_byte_matches(text, wanted, rule);

  const bool is_ascii = find_non_ascii(wanted, 0) == wanted.size();
  return (is_ascii ? count_byte_matches(text, wanted, rule) : 0) +
         count_folded_beyond_ascii(text, wanted, rule);
}

std::size_t longest_match(std::string_view word) {
  // Folding turns each character into at least one, so into at least a byte.
  return U8_MAX_LENGTH * fold_case(word).size();
}

}  // namespace mpilab
