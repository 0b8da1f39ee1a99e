// The fast kernel looks at no character while it counts. It tallies tokens, which are runs of ASCII
// letters and of bytes outside ASCII. Then it splits and folds each different token, once.

#include "count_all_words.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <deque>
#include <map>

#include "token_tally.hpp"

namespace mpilab {
namespace {

WordTable count_word_by_word(std::string_view text, WordRule rule) {
  std::map<std::string, std::uint64_t> counts;
  for (auto word = take_word(text, rule); !word.empty(); word = take_word(text, rule)) {
    ++counts[rule.ignore_case ? fold_case(word) : std::string(word)];
  }
  std::vector<WordCount> entries;
  entries.reserve(counts.size());
  for (const auto& [word, count] : counts) entries.push_back({word, count});
  return table_from(std::move(entries));
}

constexpr std::size_t block_bytes = 64;

/// Bit i says whether byte i is part of a token. Bytes past the end of `text` are not.
std::uint64_t token_bits(std::string_view text, WordRule rule) {
  std::array<std::uint8_t, block_bytes> bytes{};
  if (text.size() >= block_bytes) {
    std::memcpy(bytes.data(), text.data(), block_bytes);
  } else {
    std::ranges::copy(text, bytes.begin());
  }
  const std::uint8_t case_bit = rule.course ? 0 : 0x20;
  const std::uint8_t first = rule.course ? 'A' : 'a';
  const std::uint8_t letters = 'z' + 1 - first;
  for (std::uint8_t& byte : bytes) {
    byte = (static_cast<std::uint8_t>((byte | case_bit) - first) < letters) | (byte >= 0x80);
  }

  // The product brings the low bits of eight bytes together in its top byte.
  constexpr std::uint64_t collect =
      std::endian::native == std::endian::little ? 0x0102040810204080 : 0x8040201008040201;
  std::uint64_t bits = 0;
  for (std::size_t at = 0; at < block_bytes; at += 8) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, &bytes[at], 8);
    bits |= eight * collect >> 56 << at;
  }
  return bits;
}

TokenTally tally_tokens(std::string_view text, WordRule rule) {
  constexpr std::size_t batch = 1024;
  TokenTally tally(text);
  std::array<std::size_t, batch + block_bytes> edges{};  // where tokens begin and end, in turn
  std::size_t found = 0;
  for (std::size_t at = 0; at <= text.size();) {
    for (; at <= text.size() && found < batch; at += block_bytes) {
      const std::uint64_t bits = token_bits(text.substr(at), rule);
      const std::uint64_t token_is_open = found % 2;
      for (auto changes = bits ^ (bits << 1 | token_is_open); changes != 0;
           changes &= changes - 1) {
        edges[found++] = at + std::countr_zero(changes);
      }
    }
    for (std::size_t i = 0; i + 1 < found; i += 2) tally.add(edges[i], edges[i + 1]);
    if (found % 2 == 1) edges[0] = edges[found - 1];
    found %= 2;
  }
  return tally;
}

}  // namespace

WordTable count_all_words(std::string_view text, WordRule rule, Kernel kernel) {
  if (kernel == Kernel::textbook) return count_word_by_word(text, rule);

  const TokenTally tally = tally_tokens(text, rule);
  std::deque<std::string> folded;
  std::vector<WordCount> entries;
  for (auto [token, count] : tally.entries()) {
    for (auto word = take_word(token, rule); !word.empty(); word = take_word(token, rule)) {
      if (rule.ignore_case) word = folded.emplace_back(fold_case(word));
      entries.push_back({word, count});
    }
  }
  return table_from(std::move(entries));
}

}  // namespace mpilab
