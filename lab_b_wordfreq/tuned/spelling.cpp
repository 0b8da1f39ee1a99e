#include "spelling.hpp"

#include <fmt/format.h>
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include "count_word.hpp"

namespace mpilab {

std::vector<Spelling> other_spellings(const std::string& word) {
  std::vector<Spelling> spellings;
  for (const UNormalization2Mode mode : {UNORM2_COMPOSE, UNORM2_DECOMPOSE}) {
    std::string form;
    icu::StringByteSink<std::string> sink(&form);
    UErrorCode status = U_ZERO_ERROR;
    icu::Normalizer2::getInstance(nullptr, "nfc", mode, status)
        ->normalizeUTF8(0, word, sink, nullptr, status);
    if (form != word) spellings.push_back({form, mode == UNORM2_COMPOSE});
  }
  return spellings;
}

void count_spellings(std::string_view text, const WordfreqOptions& options,
                     std::vector<Spelling>& spellings) {
  for (Spelling& spelling : spellings) {
    spelling.count += count_word(text, spelling.word, options.rule, options.kernel);
  }
}

std::string spelling_notes(const std::vector<Spelling>& spellings) {
  std::string notes;
  for (const auto& [word, composed, count] : spellings) {
    if (count == 0) continue;
    notes += fmt::format(
        "note: {} more are not counted, because the text writes their accents {} the "
        "letters (Unicode's {}); uconv -x nfc makes a text uniform\n",
        count, composed ? "as part of" : "apart from", composed ? "NFC" : "NFD");
  }
  return notes;
}

}  // namespace mpilab
