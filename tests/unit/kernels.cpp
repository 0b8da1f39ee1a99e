// Each fast kernel is compared with a plain oracle, on every vector target that this machine has.

#include <hwy/targets.h>

#include <algorithm>
#include <climits>
#include <random>

#include "common/command/errors.hpp"
#include "lab_a_histogram/tuned/count_pixels.hpp"
#include "lab_a_histogram/tuned/scan_samples.hpp"
#include "lab_b_wordfreq/tuned/count_word.hpp"
#include "lab_b_wordfreq/tuned/text_file.hpp"
#include "lab_mergesort/tuned/kernels.hpp"
#include "lab_mergesort/tuned/number_list.hpp"
#include "tests/catch.hpp"

using namespace mpilab;
using Values = std::vector<std::int32_t>;

namespace {

template <class Check>
void on_every_target(Check check) {
  hwy::DisableTargets(0);  // even those that the labs avoid here as slow
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    CAPTURE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    std::mt19937 random(7);
    check(random);
  }
  hwy::SetSupportedTargetsForTest(0);
}

std::string jumble(std::mt19937& random, const std::vector<std::string>& pieces,
                   std::size_t count) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text += pieces[random() % pieces.size()];
  return text;
}

/// The pixels, or the error.
std::string outcome_of(const std::string& bytes, const SampleScanner& scanner) {
  try {
    const Image image = parse_pgm(bytes, "x", scanner);
    return {image.pixels.begin(), image.pixels.end()};
  } catch (const InputError& error) {
    return error.what();
  }
}

Values random_values(std::mt19937& random, std::size_t size) {
  const std::uint32_t spreads[] = {1, 3, 1000, UINT32_MAX};
  const std::uint32_t spread = spreads[random() % 4];
  const std::uint32_t offset = random() % 3 == 0 ? random() : 0;
  Values values(size);
  for (auto& value : values) value = static_cast<std::int32_t>(offset + random() % spread);
  return values;
}

Values numbers_in(std::string_view text) {
  const auto values = parse_numbers(text, "n");
  return {values.span().begin(), values.span().end()};
}

}  // namespace

TEST_CASE("pixels are counted alike singly and in pairs") {
  std::mt19937 random(1);
  for (const unsigned levels : {1U, 2U, 256U}) {
    std::vector<std::uint8_t> pixels;
    std::array<std::uint64_t, 256> expected{};
    while (pixels.size() < 1'100'000) {
      const std::uint8_t level = 255 - random() % levels;
      const std::size_t run = random() % 50 == 0 ? random() % 200 : 1;
      pixels.insert(pixels.end(), run, level);
      expected[level] += run;
    }
    CHECK(count_pixels(pixels, Kernel::fast) == expected);
    CHECK(count_pixels(pixels, Kernel::textbook) == expected);
  }
}

TEST_CASE("the vector scanner reads what the plain reader does") {
  on_every_target([](std::mt19937& random) {
    const std::vector<std::string> oddities{"#c 12\n", "0007 ", "256 ", "260 ", "999 ", "1000 ",
                                            "x ",      "1.5 ",  "-1 ",  "/ ",   ": ",   "\xB0 "};
    for (int round = 0; round < 400; ++round) {
      const std::size_t count = 1 + random() % 600;
      const unsigned levels = round % 3 == 0 ? 10 : 256;
      std::string bytes = "P2 " + std::to_string(count) + " 1 255\n";
      for (std::size_t i = 0; i < count; ++i) {
        if (random() % 500 == 0) bytes += jumble(random, oddities, 1);
        bytes += std::to_string(random() % levels);
        bytes += jumble(random, {" ", " ", " ", " ", "\n", "\r\n", "\t", "   "}, 1);
      }
      REQUIRE(outcome_of(bytes, scan_samples) == outcome_of(bytes, {}));
    }
    std::vector<std::uint8_t> samples(1000);
    CHECK(scan_samples(jumble(random, {"255 ", "9\r\n", "042\t"}, 1000), samples).samples > 900);
  });
}

TEST_CASE("junk after a number is quoted with it, wherever a vector ends") {
  for (std::size_t gap = 1; gap < 130; ++gap) {
    const std::string bytes =
        "P2 99 1 255" + std::string(gap, ' ') + "22!9" + std::string(200, ' ');
    REQUIRE(outcome_of(bytes, scan_samples) == outcome_of(bytes, {}));
  }
}

TEST_CASE("words are runs of letters and marks") {
  for (const Kernel kernel : {Kernel::fast, Kernel::textbook}) {
    const std::string text = "the other, The “the” _the_ the2 thé the\u0301 éthe the";
    CHECK(count_word(text, "the", {}, kernel) == 5);
    CHECK(count_word(text, "THE", {.ignore_case = true}, kernel) == 6);
    CHECK(count_word(text, "the", {.course = true}, kernel) == 6);
    CHECK(count_word(text, "_THE_", {.course = true, .ignore_case = true}, kernel) == 1);
    CHECK(count_word("Straße STRASSE strasse", "straße", {.ignore_case = true}, kernel) == 3);
    CHECK(count_word("ΟΔΟΣ οδος οδοσ", "Οδος", {.ignore_case = true}, kernel) == 3);
    CHECK(count_word("", "a", {}, kernel) == 0);
  }
}

TEST_CASE("the vector search counts what the word-by-word one does, however the text is cut") {
  on_every_target([](std::mt19937& random) {
    const std::vector<std::string> letters{"a", "a", "s", "S", "A", "z", "ß", "é", "𝐀", "\u0301"};
    const std::vector<std::string> course_letters{"a", "A", "s", "_", "[", "z"};
    std::uint64_t found = 0;
    for (int round = 0; round < 1500; ++round) {
      const WordRule rule{.course = round % 4 == 0, .ignore_case = round % 3 == 0};
      const std::size_t length = 1 + random() % (round % 10 == 0 ? 80 : 6);
      const std::string word = jumble(random, rule.course ? course_letters : letters, length);
      const std::string near = jumble(random, {"a", "s", "S"}, word.size());
      const std::string text = jumble(
          random, {word, word, near, " ", " ", " ", "“", "@", "{", "`", "\x7F", "😀", "é", "Z"},
          random() % 150);
      const std::uint64_t expected = count_word(text, word, rule, Kernel::textbook);
      std::uint64_t in_parts = 0;
      for (const Range part : cut_between_words(text, 1 + random() % 9, rule)) {
        in_parts += count_word(text.substr(part.begin, part.size()), word, rule, Kernel::fast);
      }
      CAPTURE(text, word, rule.course, rule.ignore_case);
      REQUIRE(count_word(text, word, rule, Kernel::fast) == expected);
      REQUIRE(in_parts == expected);
      found += expected;
    }
    CHECK(found > 1000);
  });
}

TEST_CASE("invalid UTF-8 is found where it was put") {
  on_every_target([](std::mt19937& random) {
    const std::vector<std::string> invalid{
        "\x80",         "\xC3 ", "\xC0\x80",         "\xC1\xBF",     "\xE2\x80 ",    "\xE0\x80\x80",
        "\xED\xA0\x80", "\xFF",  "\xF4\x90\x80\x80", "\xE2\xC3\xA9", "\xF0\x90\x80 "};
    for (int round = 0; round < 200; ++round) {
      std::vector<std::string> valid{"a", "bc ", "é", "“", "\uFFFD"};
      if (round % 10 == 0) valid.insert(valid.end(), {"😀", "क", "한"});
      const std::string before = jumble(random, valid, 2000 + random() % 2000);
      const std::string after = jumble(random, valid, random() % 1500);
      REQUIRE(find_invalid_utf8(before + after, Kernel::fast) == std::string::npos);
      std::string text = before;
      text.append(jumble(random, invalid, 1)).append(after);
      REQUIRE(find_invalid_utf8(text, Kernel::fast) == before.size());
      REQUIRE(find_invalid_utf8(text, Kernel::textbook) == before.size());
    }
  });
}

TEST_CASE("both sorts and both merges agree with the standard library") {
  on_every_target([](std::mt19937& random) {
    for (int round = 0; round < 1000; ++round) {
      const SortKernels kernels = sort_kernels(round % 4 == 0 ? Kernel::textbook : Kernel::fast);
      Values run = random_values(random, random() % 150);
      Values incoming = random_values(random, random() % 150);
      Values expected = run;
      expected.insert(expected.end(), incoming.begin(), incoming.end());
      std::ranges::sort(expected);

      const std::size_t size = run.size();
      kernels.sort(run.data(), size);
      kernels.sort(incoming.data(), incoming.size());
      run.resize(expected.size());
      kernels.merge(run.data(), size, incoming.data(), incoming.size());
      REQUIRE(run == expected);
    }
  });
}

// A quadratic quicksort would need some 10^11 steps for each of these, or overflow its stack.
TEST_CASE("the textbook quicksort copes with sorted, reversed, equal and peaked values") {
  constexpr int size = 500'000;
  for (const int shape : {0, 1, 2, 3}) {
    Values values(size);
    for (int i = 0; i < size; ++i) values[i] = std::array{i, -i, 7, std::min(i, size - i)}[shape];
    sort_kernels(Kernel::textbook).sort(values.data(), size);
    CHECK(std::ranges::is_sorted(values));
  }
}

TEST_CASE("a number list reads the same however it is typed") {
  for (const char* text : {"5 -30 1200", "5\r\n-30\r\n\r\n1200\r\n", "5,-30,1200", "5;-30;1200;",
                           "\xEF\xBB\xBFvalue\n5\n-30\n1200", "[5, -30, 1200]",
                           "5.000e+00 \u221230 1.2E3", "# three\n+5 # first\n-30.0\n\"1200\""}) {
    CAPTURE(text);
    CHECK(numbers_in(text) == Values{5, -30, 1200});
  }
  CHECK(numbers_in("").empty());
  CHECK(numbers_in("-2147483648 2147483647") == Values{INT32_MIN, INT32_MAX});
  CHECK(numbers_in("100,200,300,400,500") == Values{100, 200, 300, 400, 500});
  CHECK(numbers_in("1,234,5") == Values{1, 234, 5});
}

TEST_CASE("the labels of rows are not sorted") {
  for (const char* text :
       {",value\n0,50\n1,30\n2,9\n", ",0\n0,50\n1,30\n2,9", ";Wert\r\n7;50,\r\n3;30\r\n5;9",
        "\tvalue\na\t50\nb #2\t30\nc\t9", ",,v\n1,1,50\n1,2,30\n2,1,9", ",value\n,50\n,30\n,9",
        "\"\",\"x\"\n\"1\",50\n\"Ur, 2\",30\n\"3\",9", ",,v\n0,,50\n1,,30\n2,,9",
        "значение\n50\n30\n9", "# value\n5.0e+01\n3.0e+01\n9.0e+00"}) {
    CAPTURE(text);
    CHECK(numbers_in(text) == Values{50, 30, 9});
  }
  CHECK(numbers_in(",a,b\n0,5,300\n1,7,200") == Values{5, 300, 7, 200});
}

TEST_CASE("a number list with two meanings is refused") {
  const std::pair<std::string_view, std::vector<const char*>> cases[] = {
      {"the point", {"Wert\n1.000\n2.000\n15.000\n750", "1.200\n5", "1.234.567", ";v\n0;-1.000"}},
      {"the space", {"valeur\n1 200\n45 000\n750", "1 200\n3 400", "45 000", "1 200; 750"}},
      {"the comma",
       {"7,5\n3,25", "1,5;2,5", "1,5 2,5", "x\n3,14159", "12,34,567\n750", "\"1,234\",5,6,7",
        ",v\n0,\"1,200\""}},
      {"an index",
       {"0,50\n1,3000\n2,90000", "i,value\n1,50\n2,30", "   value\n0     50\n1     30",
        "id;value\n17;50\n4;30", "    0\n0  50\n1  30\n2   9", " [1] 50 30\n [3]  9",
        "\"x\"\n\"1\" 50\n\"2\" 30", "     [,1]\n[1,]   50\n[2,]   30\n[3,]    9"}},
  };
  for (const auto& each : cases) {
    for (const char* text : each.second) {
      const std::string error = error_from([&] { numbers_in(text); });
      CAPTURE(text, error);
      CHECK((contains(error, each.first) && contains(error, "ambiguous")));
    }
  }
  for (const char* text : {"1'200", "1\u00a0200", "1\u202f200", "1_200"}) {
    CHECK(contains(error_from([&] { numbers_in(text); }), "thousands separator"));
  }
}

TEST_CASE("a mark that can have only one meaning is read") {
  for (const char* text : {"100 200 300 400", "[[100 200]\n [300 400]]", "a,b\n100,200\n300,400",
                           "100;200\n300;400", "100.0 200.000\n300.000 400.000"}) {
    CAPTURE(text);
    CHECK(numbers_in(text) == Values{100, 200, 300, 400});
  }
  CHECK(numbers_in("5,3") == Values{5, 3});
  CHECK(numbers_in("1\n2\n3\n4") == Values{1, 2, 3, 4});
  CHECK(numbers_in("1 200\n3 4") == Values{1, 200, 3, 4});
  CHECK(numbers_in("7427,39356\n95,54") == Values{7427, 39356, 95, 54});
}

TEST_CASE("a bad number list is refused with its cause") {
  CHECK(
      contains(error_from([] { numbers_in("1\n2147483648"); }), "line 2: '2147483648' is outside"));
  CHECK(contains(error_from([] { numbers_in("1 2.5"); }), "'2.5' is not an integer"));
  CHECK(contains(error_from([] { numbers_in("x 1 2"); }), "'x' is not an integer"));
  for (const char* text : {"５０\n1", "NaN\n1", "inf\n1", "value\nn/a\n1", "1\n#DIV/0!\n2",
                           "1,#N/A,2", "3e9", "+-1"}) {
    CAPTURE(text);
    CHECK(contains(error_from([&] { numbers_in(text); }), "integer"));
  }
  CHECK(contains(error_from([] { numbers_in("only words"); }), "no integer"));
  CHECK(contains(error_from([] { numbers_in("12\n1,234\n"); }), "line 2: the comma in '1,234'"));
  CHECK(contains(error_from([] { numbers_in("7,00\n1234,00"); }), "ambiguous"));
}
