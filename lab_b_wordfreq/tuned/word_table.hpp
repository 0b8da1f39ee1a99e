#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace mpilab {

/// Different words in byte order, each followed by a space. Every rank of b1 holds the whole text's
/// vocabulary, and one string takes a fifth of the room of a string for each word.
using Vocabulary = std::string;

struct WordTable {
  Vocabulary vocabulary;
  std::vector<std::uint64_t> counts;  // one for each word

  template <class Archive>
  void serialize(Archive& archive) {
    archive(vocabulary, counts);
  }
  bool operator==(const WordTable&) const = default;
};

struct WordCount {
  std::string_view word;
  std::uint64_t count;
};

/// The entries may be in any order. Those of one word are added up.
WordTable table_from(std::vector<WordCount> entries);

/// The words that are in any of `vocabularies`, of which there is at least one.
Vocabulary unite(std::vector<Vocabulary> vocabularies);

/// The table's count of each word in `vocabulary`, which includes the table's own.
std::vector<std::uint64_t> counts_for(const Vocabulary& vocabulary, const WordTable& table);

WordTable add_tables(const WordTable& first, const WordTable& second);

/// Adds up many tables. Only those of like size are added, so that a large vocabulary is not copied
/// for each small table, and all that is held stays within twice the sum's size.
class TableSum {
 public:
  void add(WordTable table);
  WordTable total() &&;

 private:
  std::vector<WordTable> tables_;  // each less than half as large as the one before
};

/// The `limit` commonest words, or all if that is 0, with ties in byte order. They refer to
/// `table`.
std::vector<WordCount> commonest(const WordTable& table, std::size_t limit);

}  // namespace mpilab
