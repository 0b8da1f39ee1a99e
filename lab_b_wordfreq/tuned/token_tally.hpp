#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "word_table.hpp"

namespace mpilab {

/// Counts pieces of one text, none of which holds a zero byte. A piece of up to 16 bytes is padded
/// with zeros into two integers, so it is hashed and compared with no branch on its length.
class TokenTally {
 public:
  explicit TokenTally(std::string_view text) : text_(text) {}

  void add(std::size_t begin, std::size_t end) {
    if (end - begin > sizeof(Key) || begin + sizeof(Key) > text_.size()) [[unlikely]] {
      ++others_[text_.substr(begin, end - begin)];
      return;
    }
    const Key bytes = load(&text_[begin]);
    const Key mask = load(&ones_then_zeros[sizeof(Key) - (end - begin)]);
    const Key key{bytes.front & mask.front, bytes.back & mask.back};
    Slot& slot = find(key);
    if (slot.count++ == 0) [[unlikely]] {
      slot.key = key;
      if (++used_ > slots_.size() / 4) grow();
    }
  }

  /// A piece may be listed twice. The entries refer to the text and to this tally.
  std::vector<WordCount> entries() const {
    std::vector<WordCount> all;
    all.reserve(used_ + others_.size());
    for (const auto& [token, count] : others_) all.push_back({token, count});
    for (const Slot& slot : slots_) {
      if (slot.count == 0) continue;
      const std::string_view padded(reinterpret_cast<const char*>(&slot.key), sizeof(Key));
      all.push_back({padded.substr(0, padded.find('\0')), slot.count});
    }
    return all;
  }

 private:
  struct Key {
    std::uint64_t front;
    std::uint64_t back;
  };
  struct Slot {
    Key key;
    std::uint64_t count;  // 0 in a free slot
  };

  static constexpr auto ones_then_zeros =
      std::bit_cast<std::array<char, 2 * sizeof(Key)>>(std::array<std::int64_t, 4>{-1, -1, 0, 0});

  static Key load(const char* bytes) {
    Key key{};
    std::memcpy(&key, bytes, sizeof key);
    return key;
  }

  /// The slot that holds `key`, or the free one where it belongs.
  Slot& find(Key key) {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    const std::uint64_t mixed = (key.back * golden_ratio + key.front) * golden_ratio;
    std::size_t at = (mixed ^ mixed >> 32) * golden_ratio >> (64 - index_bits_);
    for (;; at = (at + 1) & (slots_.size() - 1)) {
      Slot& slot = slots_[at];
      const bool same = ((slot.key.front ^ key.front) | (slot.key.back ^ key.back)) == 0;
      if (same || slot.count == 0) return slot;
    }
  }

  void grow() {
    ++index_bits_;
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
      if (slot.count > 0) find(slot.key) = slot;
    }
  }

  std::string_view text_;
  int index_bits_ = 10;
  std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << index_bits_);
  std::size_t used_ = 0;
  std::unordered_map<std::string_view, std::uint64_t> others_;  // long, or too near the text's end
};

}  // namespace mpilab
