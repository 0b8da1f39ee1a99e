// Searches text without splitting it into words. Loading a vector at an offset of k puts, in each
// lane, the byte that lies k after that lane's position, so every position is tested at once.

#include "vector_scan.hpp"

#include <algorithm>

#include "common/tuning/prefetch.hpp"
#include "hooks/quick_highway.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vector_scan.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace mpilab::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Signed, so that the bytes outside ASCII are the negative ones.
using Bytes = hn::CappedTag<std::int8_t, 64>;
constexpr std::int8_t case_bit = 0x20;

HWY_INLINE hn::Vec<Bytes> load(std::string_view text, std::size_t at) {
  return hn::LoadU(Bytes(), reinterpret_cast<const std::int8_t*>(text.data()) + at);
}

HWY_INLINE hn::Vec<Bytes> all(int byte) { return hn::Set(Bytes(), static_cast<std::int8_t>(byte)); }

using Unsigned = hn::RebindToUnsigned<Bytes>;

HWY_INLINE hn::Vec<Unsigned> as_unsigned(hn::Vec<Bytes> bytes) {
  return hn::BitCast(Unsigned(), bytes);
}

HWY_INLINE bool has_zero(hn::Vec<Unsigned> bytes) {
  return !hn::AllFalse(Unsigned(), hn::Eq(bytes, hn::Zero(Unsigned())));
}

/// The bit in which a byte of the text may differ from this byte of the word.
HWY_INLINE int free_bit(char wanted, WordRule rule) {
  return rule.ignore_case && wanted >= 'a' && wanted <= 'z' ? case_bit : 0;
}

HWY_NOINLINE bool matches_at(std::string_view text, std::size_t at, std::string_view word,
                             WordRule rule) {
  const auto same = [&](char found, char wanted) {
    return static_cast<char>(found | free_bit(wanted, rule)) == wanted;
  };
  return at < text.size() && same(text[at], word[0]) &&
         last_letter_size(text.substr(0, at), rule) == 0 &&
         std::ranges::equal(text.substr(at, word.size()), word, same) &&
         first_letter_size(text.substr(at + word.size()), rule) == 0;
}

/// A test of one byte of the word.
struct Probe {
  Probe(std::string_view word, std::size_t at, WordRule rule)
      : offset(at), wanted(word[at]), ignored(free_bit(word[at], rule)) {}

  /// Zero in the lanes that pass. Vectors are quicker to combine than masks.
  HWY_INLINE hn::Vec<Bytes> misses(std::string_view text, std::size_t at) const {
    return hn::Xor(hn::Or(load(text, at + offset), all(ignored)), all(wanted));
  }

  std::size_t offset;
  char wanted;
  int ignored;
};

/// Tests the positions from `at` in blocks, while they fit, and advances `at` past them. With a
/// probe for every byte of the word, and ASCII on both sides, that settles a position. Otherwise
/// the position is only a candidate, and is then compared in full.
template <std::size_t... index>
std::uint64_t count_in_blocks(std::string_view text, std::size_t& at, std::string_view word,
                              WordRule rule, std::index_sequence<index...>) {
  constexpr std::size_t block = 256;
  constexpr std::size_t probe_count = sizeof...(index);
  const Bytes d;
  const std::size_t size = word.size();
  const Probe probes[] = {
      {word, index * (size - 1) / std::max<std::size_t>(probe_count - 1, 1), rule}...};
  // Adding this shift moves the letters to the bottom of the signed range.
  const auto fold = all(rule.course ? 0 : case_bit);
  const auto shift = all(128 - (rule.course ? 'A' : 'a'));
  const auto letters_end = all(-128 + 'z' + 1 - (rule.course ? 'A' : 'a'));
  const auto doubt = all(size > probe_count ? -1 : 0);

  const auto misses = [&](std::size_t i) HWY_ATTR {
    auto any = hn::Zero(d);
    ((any = hn::Or(any, probes[index].misses(text, i))), ...);
    return any;
  };

  std::uint64_t count = 0;
  std::size_t start = at;
  for (; start + size + block <= text.size(); start += block) {
    for (std::size_t i = start; i < start + block; i += 64) prefetch_ahead(text.data() + i);
    // Most blocks lack a longer word, and the probes alone show that.
    if constexpr (probe_count > 3) {
      auto least = as_unsigned(misses(start));
      for (std::size_t i = start + hn::Lanes(d); i < start + block; i += hn::Lanes(d)) {
        least = hn::Min(least, as_unsigned(misses(i)));
      }
      if (!has_zero(least)) continue;
    }
    for (std::size_t i = start; i < start + block; i += hn::Lanes(d)) {
      const auto before = load(text, i - 1);
      const auto after = load(text, i + size);
      const auto nearest =
          hn::Min(hn::Add(hn::Or(before, fold), shift), hn::Add(hn::Or(after, fold), shift));
      auto found = hn::AndNot(hn::Lt(nearest, letters_end), hn::Eq(misses(i), hn::Zero(d)));
      const auto unsure = hn::And(found, hn::Lt(hn::Or3(before, after, doubt), hn::Zero(d)));
      if (HWY_LIKELY(hn::AllFalse(d, unsure))) {
        count += hn::CountTrue(d, found);
        continue;
      }
      while (!hn::AllFalse(d, found)) {
        const std::size_t lane = hn::FindFirstTrue(d, found);
        if (matches_at(text, i + lane, word, rule)) ++count;
        found = hn::AndNot(hn::FirstN(d, lane + 1), found);
      }
    }
  }
  at = start;
  return count;
}

std::uint64_t count_matches(std::string_view text, std::string_view word, WordRule rule) {
  std::uint64_t count = matches_at(text, 0, word, rule) ? 1 : 0;
  std::size_t at = 1;
  count += word.size() > 5   ? count_in_blocks(text, at, word, rule, std::make_index_sequence<4>())
           : word.size() > 3 ? count_in_blocks(text, at, word, rule, std::make_index_sequence<5>())
                             : count_in_blocks(text, at, word, rule, std::make_index_sequence<3>());
  for (; at + word.size() <= text.size(); ++at) count += matches_at(text, at, word, rule) ? 1 : 0;
  return count;
}

std::size_t find_negative(std::string_view text, std::size_t at) {
  const Bytes d;
  for (; at + hn::Lanes(d) <= text.size(); at += hn::Lanes(d)) {
    prefetch_ahead(text.data() + at);
    const auto lane = hn::FindFirstTrue(d, hn::Lt(load(text, at), hn::Zero(d)));
    if (lane >= 0) return at + lane;
  }
  while (at < text.size() && static_cast<unsigned char>(text[at]) < 0x80) ++at;
  return at;
}

/// Ordinary sequences start with C2 to DF, or with E1 to EF but not ED. Any continuation bytes, 80
/// to BF, are valid after those, so it is enough to see that they stand just where they should.
std::size_t skip_ordinary(std::string_view text, std::size_t from) {
  constexpr std::size_t block = 1024;
  const Bytes d;
  const auto every = [](int byte) HWY_ATTR { return as_unsigned(all(byte)); };
  // The top bit of the result says whether the byte at `i` is `least` or more.
  const auto reaches = [&](std::size_t i, int least) HWY_ATTR {
    return hn::SaturatedSub(as_unsigned(load(text, i)), every(least - 0x80));
  };
  if (from < 2) return from;
  std::size_t at = from;
  for (; at + block <= text.size(); at += block) {
    auto misplaced = every(0);  // in the top bit
    auto highest = every(0);
    auto rare = every(0xFF);  // zero after a C0, C1, E0 or ED
    for (std::size_t i = at; i < at + block; i += hn::Lanes(d)) {
      prefetch_ahead(text.data() + i);
      const auto byte = as_unsigned(load(text, i));
      const auto expected = hn::Or(reaches(i - 1, 0xC0), reaches(i - 2, 0xE0));
      const auto continues = hn::AndNot(hn::Add(byte, byte), byte);
      misplaced = hn::Or(misplaced, hn::Xor(expected, continues));
      highest = hn::Max(highest, byte);
      const auto long_lead = hn::Min(hn::Xor(byte, every(0xE0)), hn::Xor(byte, every(0xED)));
      rare = hn::Min(rare, hn::Min(long_lead, hn::Xor(hn::Or(byte, every(1)), every(0xC1))));
    }
    const auto odd = hn::Or(misplaced, hn::SaturatedSub(highest, every(0xF0 - 0x80)));
    if (has_zero(hn::Min(rare, hn::AndNot(odd, every(0x80))))) break;
  }
  // The last character may run on past `at`, so it is left for the caller.
  if (at > from) --at;
  while (at > from && (text[at] & 0xC0) == 0x80) --at;
  return at;
}

}  // namespace mpilab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mpilab {

HWY_EXPORT(count_matches);
HWY_EXPORT(find_negative);
HWY_EXPORT(skip_ordinary);

std::uint64_t count_byte_matches(std::string_view text, std::string_view word, WordRule rule) {
  return HWY_DYNAMIC_DISPATCH(count_matches)(text, word, rule);
}

std::size_t find_non_ascii(std::string_view text, std::size_t from) {
  return HWY_DYNAMIC_DISPATCH(find_negative)(text, from);
}

std::size_t skip_ordinary_utf8(std::string_view text, std::size_t from) {
  return HWY_DYNAMIC_DISPATCH(skip_ordinary)(text, from);
}

}  // namespace mpilab
#endif
