// Parts, windows and blocks are all cut at arbitrary bytes. Each block looks one character back and
// one word ahead to settle its own edges, so it needs nothing from its neighbours.

#include "text_in_parts.hpp"

#include <unicode/utf8.h>

#include <algorithm>

#include "common/command/errors.hpp"
#include "common/files/encoding.hpp"
#include "common/files/input_file.hpp"
#include "text_file.hpp"

namespace mpilab {
namespace {

constexpr std::size_t character_bytes = U8_MAX_LENGTH;
constexpr std::size_t all_valid = std::string_view::npos;

/// Moves `cut` past the rest of the character that it falls in. Any further continuation byte is
/// stray, and is left for the next block to refuse.
std::size_t to_whole_character(std::string_view bytes, std::size_t cut) {
  if (cut == 0) return 0;  // the start of the text, since any later window looks back
  const std::size_t limit = std::min(bytes.size(), cut + character_bytes - 1);
  while (cut < limit && U8_IS_TRAIL(bytes[cut])) ++cut;
  return cut;
}

/// The words that start in `block`, as far as `bytes` holds them.
std::string_view words_starting_in(std::string_view bytes, Range block, WordRule rule) {
  const std::string_view before_end = bytes.substr(0, block.end);
  const std::size_t begin = end_of_cut_word(before_end, block.begin, rule);
  if (begin == block.end) return {};
  return bytes.substr(begin, end_of_cut_word(bytes, block.end, rule) - begin);
}

/// Maps `window`, the character before it and the rest of its last word. Returns where that starts.
std::size_t map_with_margins(const TextInParts& source, Range window, FileWindow& mapped) {
  const Range text = source.text;
  const std::size_t begin = window.begin - std::min(window.begin - text.begin, character_bytes);
  for (std::size_t reach = 4 * character_bytes;; reach *= 8) {
    mapped = source.file.map({begin, window.end + reach});
    if (window.end + reach >= text.end) return begin;
    const Range inside{to_whole_character(mapped.bytes, window.begin - begin),
                       to_whole_character(mapped.bytes, window.end - begin)};
    const std::size_t overhang =
        end_of_cut_word(mapped.bytes, inside.end, source.rule) - inside.end;
    const bool word_ends = inside.end + overhang + character_bytes <= mapped.bytes.size();
    if (word_ends || overhang > source.longest_word) return begin;
    // A word that began in an earlier window is that window's to read.
    const std::string_view before_end = mapped.bytes.substr(0, inside.end);
    if (end_of_cut_word(before_end, inside.begin, source.rule) == inside.end) return begin;
  }
}

}  // namespace

Range locate_text(const WindowedFile& file, const std::string& encoding) {
  const Encoding found = encoding_of_text(
      file.map({0, telling_bytes}).bytes, file.path(), encoding,
      "--read own reads only UTF-8, so use --read scatter with an --encoding such as UTF-16LE");
  if (!found.is_utf8()) {
    throw InputError(
        "{0}: --read own reads only UTF-8, not {1}; use --read scatter, or convert the file with "
        "uconv -f {1} -t UTF-8",
        file.path(), found.name);
  }
  return {found.mark_bytes, file.size()};
}

std::size_t TextInParts::read(Range part, const Take& take) const {
  if (part.size() == 0) return all_valid;
  for (const Range window : pieces(part, window_bytes)) {
    FileWindow mapped;
    const std::size_t origin = map_with_margins(*this, window, mapped);
    fault_in(mapped.bytes);
    const std::string_view bytes = mapped.bytes;
    for (const Range cut : pieces({window.begin - origin, window.end - origin}, block_bytes)) {
      const Range block{to_whole_character(bytes, cut.begin), to_whole_character(bytes, cut.end)};
      const std::size_t invalid =
          find_invalid_utf8(bytes.substr(block.begin, block.size()), kernel);
      if (invalid != all_valid) return origin + block.begin + invalid;
      const std::string_view words = words_starting_in(bytes, block, rule);
      if (!words.empty()) take(words);
    }
  }
  return all_valid;
}

void TextInParts::refuse(std::size_t invalid) const {
  std::size_t line = 1;
  for (const Range window : pieces({text.begin, invalid}, window_bytes)) {
    // One byte more shows whether a CR at the end is half of a CRLF.
    line += line_number(file.map({window.begin, window.end + 1}).bytes, window.size()) - 1;
  }
  refuse_invalid_utf8(file.path(), line, file.map({invalid, invalid + 1}).bytes);
}

}  // namespace mpilab
