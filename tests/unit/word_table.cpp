#include <array>
#include <random>

#include "lab_b_wordfreq/tuned/count_all_words.hpp"
#include "tests/catch.hpp"

using namespace mpilab;

TEST_CASE("both kernels count every word") {
  for (const Kernel kernel : {Kernel::fast, Kernel::textbook}) {
    const std::string_view text = "Straße—the, THE the_end strasse";
    CHECK(count_all_words(text, {}, kernel) ==
          WordTable{"Straße THE end strasse the ", {1, 1, 1, 1, 2}});
    CHECK(count_all_words(text, {.ignore_case = true}, kernel) ==
          WordTable{"end strasse the ", {1, 2, 3}});
    CHECK(count_all_words(text, {.course = true}, kernel) ==
          WordTable{"Stra THE e strasse the the_end ", {1, 1, 1, 1, 1, 1}});
    CHECK(count_all_words("", {}, kernel) == WordTable{});
  }
}

TEST_CASE("the fast kernel agrees with the textbook one on any text") {
  const std::array<std::string, 16> bits{"a",      "À", "Z",  "z", "A",
                                         "é",      "ß", "語", " ", " ",
                                         "@",      "[", "{",  "—", std::string(1, '\0'),
                                         "abcdefg"};
  std::mt19937 random(1);
  for (std::size_t size = 0; size <= 40'000; size += size < 200 ? 1 : size) {
    std::string text;
    while (text.size() < size) text += bits[random() % bits.size()];
    if (size % 7 == 0) text += std::string(size, 'x');
    const WordRule rule{.course = size % 3 == 1, .ignore_case = size % 5 == 1};
    CAPTURE(size);
    REQUIRE(count_all_words(text, rule, Kernel::fast) ==
            count_all_words(text, rule, Kernel::textbook));
  }
}

TEST_CASE("the commonest words come first, and ties go in byte order") {
  const WordTable table = table_from({{"é", 2}, {"b", 1}, {"B", 2}, {"c", 5}, {"b", 1}, {"a", 1}});
  const auto listed = [&](std::size_t limit) {
    std::string list;
    for (const auto& [word, count] : commonest(table, limit)) {
      list += std::string(word) + std::to_string(count);
    }
    return list;
  };
  CHECK(listed(0) == "c5B2b2é2a1");
  CHECK(listed(3) == "c5B2b2");
  CHECK(listed(9) == listed(0));
}
