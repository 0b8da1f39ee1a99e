#include "word_table.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <tuple>
#include <utility>

namespace mpilab {
namespace {

constexpr char separator = ' ';

void append(Vocabulary& vocabulary, std::string_view word) {
  vocabulary += word;
  vocabulary += separator;
}

std::vector<std::string_view> words_in(std::string_view vocabulary) {
  std::vector<std::string_view> words;
  while (!vocabulary.empty()) {
    words.push_back(vocabulary.substr(0, vocabulary.find(separator)));
    vocabulary.remove_prefix(words.back().size() + 1);
  }
  return words;
}

Vocabulary unite_two(const Vocabulary& first, const Vocabulary& second) {
  std::vector<std::string_view> words;
  std::ranges::set_union(words_in(first), words_in(second), std::back_inserter(words));
  Vocabulary both;
  for (const std::string_view word : words) append(both, word);
  return both;
}

}  // namespace

WordTable table_from(std::vector<WordCount> entries) {
  std::ranges::sort(entries, {}, &WordCount::word);
  WordTable table;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    if (i == 0 || entries[i].word != entries[i - 1].word) {
      append(table.vocabulary, entries[i].word);
      table.counts.push_back(0);
    }
    table.counts.back() += entries[i].count;
  }
  return table;
}

Vocabulary unite(std::vector<Vocabulary> vocabularies) {
  // In pairs, so that a word is copied log2 P times and not P.
  for (std::size_t step = 1; step < vocabularies.size(); step *= 2) {
    for (std::size_t i = 0; i + step < vocabularies.size(); i += 2 * step) {
      vocabularies[i] = unite_two(vocabularies[i], vocabularies[i + step]);
    }
  }
  return std::move(vocabularies.front());
}

std::vector<std::uint64_t> counts_for(const Vocabulary& vocabulary, const WordTable& table) {
  const auto all = words_in(vocabulary);
  const auto own = words_in(table.vocabulary);
  std::vector<std::uint64_t> counts(all.size());
  for (std::size_t i = 0, next = 0; next < own.size(); ++i) {
    if (all[i] == own[next]) counts[i] = table.counts[next++];
  }
  return counts;
}

WordTable add_tables(const WordTable& first, const WordTable& second) {
  WordTable sum{unite_two(first.vocabulary, second.vocabulary), {}};
  std::ranges::transform(counts_for(sum.vocabulary, first), counts_for(sum.vocabulary, second),
                         std::back_inserter(sum.counts), std::plus());
  return sum;
}

void TableSum::add(WordTable table) {
  while (!tables_.empty() && tables_.back().vocabulary.size() <= 2 * table.vocabulary.size()) {
    table = add_tables(tables_.back(), table);
    tables_.pop_back();
  }
  tables_.push_back(std::move(table));
}

WordTable TableSum::total() && {
  if (tables_.empty()) return {};
  WordTable sum = std::move(tables_.back());
  for (tables_.pop_back(); !tables_.empty(); tables_.pop_back()) {
    sum = add_tables(tables_.back(), sum);
  }
  return sum;
}

std::vector<WordCount> commonest(const WordTable& table, std::size_t limit) {
  std::vector<WordCount> entries;
  for (const std::string_view word : words_in(table.vocabulary)) {
    entries.push_back({word, table.counts[entries.size()]});
  }
  const auto comes_first = [](const WordCount& a, const WordCount& b) {
    return std::tie(b.count, a.word) < std::tie(a.count, b.word);
  };
  if (limit > 0 && limit < entries.size()) {
    std::ranges::nth_element(entries, entries.begin() + limit, comes_first);
    entries.resize(limit);
  }
  std::ranges::sort(entries, comes_first);
  return entries;
}

}  // namespace mpilab
