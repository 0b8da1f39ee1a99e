// The steps that one rank does alone. There is no MPI in this file.

#include "text.hpp"

namespace mpilab {

// A word is a run of the ASCII characters from A to z.
bool is_letter(char c) { return c >= 'A' && c <= 'z'; }

long count_word(const std::string& part, const std::string& word) {
  long count = 0;
  // BEGIN SOLUTION 1: Add 1 to `count` for each whole word in `part` that equals `word`.
  std::string letters;
  for (const char c : part + ' ') {  // The extra space ends the last word.
    if (is_letter(c)) {
      letters += c;
    } else {
      if (!letters.empty() && letters == word) ++count;
      letters.clear();
    }
  }
  // END SOLUTION
  return count;
}

// Gives rank r the sizes[r] characters from text[starts[r]] on. No word is cut in two.
void cut_between_words(const std::string& text, std::vector<int>& starts, std::vector<int>& sizes) {
  std::size_t end = 0;
  for (std::size_t r = 0; r < sizes.size(); ++r) {
    starts[r] = end;
    end = text.size() * (r + 1) / sizes.size();
    while (is_letter(text[end])) ++end;
    sizes[r] = end - starts[r];
  }
}

}  // namespace mpilab
