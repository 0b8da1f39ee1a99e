// The readers behind --read own, with windows and blocks so small that every edge is cut.

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <random>

#include "common/command/errors.hpp"
#include "common/files/pgm.hpp"
#include "lab_b_wordfreq/tuned/count_word.hpp"
#include "lab_b_wordfreq/tuned/text_file.hpp"
#include "lab_b_wordfreq/tuned/text_in_parts.hpp"
#include "lab_b_wordfreq/tuned/word_table.hpp"
#include "tests/catch.hpp"

using namespace mpilab;

namespace {

constexpr std::size_t npos = std::string_view::npos;

struct ScratchFile {
  explicit ScratchFile(std::string_view bytes) { std::ofstream(path) << bytes; }
  ~ScratchFile() { unlink(path.c_str()); }

  std::string path =
      std::filesystem::temp_directory_path() / ("own-reading-" + std::to_string(getpid()));
};

template <class Step>
std::string error_of(Step step) {
  try {
    step();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

std::string random_text(std::mt19937& random, const std::vector<std::string>& pieces) {
  std::string text = random() % 4 == 0 ? "\xEF\xBB\xBF" : "";
  for (std::size_t left = random() % 40; left > 0; --left) text += pieces[random() % pieces.size()];
  return text;
}

/// Reads the file as some number of ranks would, and returns the first invalid offset.
std::size_t read_in_parts(std::mt19937& random, TextInParts& reader,
                          const TextInParts::Take& take) {
  reader.block_bytes = 1 + random() % 9;
  reader.window_bytes = 1 + random() % 40;
  std::size_t invalid = npos;
  for (const Range part : even_parts(reader.text.size(), 1 + random() % 12)) {
    invalid = std::min(invalid, reader.read(part.shifted(reader.text.begin), take));
  }
  return invalid;
}

}  // namespace

TEST_CASE("each word is read once and whole, wherever the cuts fall") {
  std::mt19937 random(1);
  const std::string kelvin = "\u212A";
  const std::vector<std::string> pieces{"k",  "K", " ",      " ", "_",    "é",
                                        "語", "—", "\u0301", "𐐀", kelvin, std::string(150, 'k')};
  for (int trial = 0; trial < 400; ++trial) {
    const std::string bytes = random_text(random, pieces);
    CAPTURE(bytes);
    const ScratchFile scratch(bytes);
    const WindowedFile file(scratch.path);
    const WordRule rule{.course = trial % 3 == 0, .ignore_case = true};
    const auto list_words = [&](std::string_view text, std::vector<std::string>& words) {
      for (auto word = take_word(text, rule); !word.empty(); word = take_word(text, rule)) {
        words.emplace_back(word);
      }
    };
    std::vector<std::string> expected;
    std::vector<std::string> found;
    list_words(bytes, expected);
    TextInParts reader{file, locate_text(file, "UTF-8"), rule, Kernel::fast, SIZE_MAX};
    CHECK(read_in_parts(random, reader, [&](auto text) { list_words(text, found); }) == npos);
    REQUIRE(found == expected);
  }
}

TEST_CASE("a long word that is cut short is not taken for a match") {
  std::mt19937 random(2);
  for (std::size_t length = 1; length < 50; ++length) {
    std::string kelvins;  // three bytes for each "k"
    for (std::size_t i = 0; i < length; ++i) kelvins += "\u212A";
    const std::string word(length, 'k');
    const ScratchFile scratch(
        fmt::format("{0} {1} {0}k {2}", kelvins, std::string(1500, 'k'), word));
    const WindowedFile file(scratch.path);
    const WordRule rule{.ignore_case = true};
    TextInParts reader{file, {0, file.size()}, rule, Kernel::fast, longest_match(word)};
    std::uint64_t count = 0;
    read_in_parts(random, reader,
                  [&](auto text) { count += count_word(text, word, rule, Kernel::fast); });
    CHECK(count == 2);
  }
}

TEST_CASE("invalid text in parts gets the error that it gets whole") {
  std::mt19937 random(3);
  std::vector<std::string> pieces{"\x80", "\xC3", "\xE2\x82", "\xF0\x90\x90", "\xED\xA0\x80"};
  for (int i = 0; i < 8; ++i) pieces.insert(pieces.end(), {"a", "é", "€", "𐐀", "\r", "\n", "\r\n"});
  for (int trial = 0; trial < 600; ++trial) {
    const ScratchFile scratch(random_text(random, pieces));
    const WindowedFile file(scratch.path);
    TextInParts reader{file, locate_text(file, "UTF-8"), {}, Kernel::fast, SIZE_MAX};
    const std::size_t invalid = read_in_parts(random, reader, [](std::string_view text) {
      REQUIRE(find_invalid_utf8(text, Kernel::textbook) == npos);
    });
    REQUIRE((invalid == npos ? "" : error_of([&] { reader.refuse(invalid); })) ==
            error_of([&] { TextFile(scratch.path, "UTF-8").validate(Kernel::textbook, 1); }));
  }
}

TEST_CASE("wide text with no mark gets an error that names --encoding, whole or in parts") {
  const ScratchFile scratch(std::string_view("t\0h\0e\0", 6));
  for (const std::string& error :
       {error_of([&] { TextFile(scratch.path, "UTF-8").text(); }),
        error_of([&] { locate_text(WindowedFile(scratch.path), "UTF-8"); })}) {
    CHECK((contains(error, "no byte-order mark") && contains(error, "--encoding")));
  }
}

TEST_CASE("a header is read alike wherever the first window ends in it") {
  for (const std::string_view rest :
       {"\n12 2 255\n", "\n12 2 255# more\n", "\n12 3 255\n", "\n12 2 2550\n",
        "\n12 2x345678901234567890123456789 255\n"}) {
    for (std::size_t comment = 4040; comment < 4100; ++comment) {
      const std::string bytes = fmt::format("P5#{:{}}{}{:#<24}", "", comment, rest, "\n");
      const ScratchFile scratch(bytes);
      std::optional<StoredImage> stored;
      const std::string error =
          error_of([&] { stored = locate_raster(WindowedFile(scratch.path)); });
      REQUIRE(error == error_of([&] { parse_pgm(bytes, scratch.path); }));
      if (stored) REQUIRE(stored->raster == Range{bytes.size() - 24, bytes.size()});
      REQUIRE(stored.has_value() == error.empty());
    }
  }
}

TEST_CASE("a file whose size changes is refused") {
  const ScratchFile scratch("some text");
  const WindowedFile file(scratch.path);
  std::filesystem::resize_file(scratch.path, 2);
  CHECK(error_of([&] { file.map({0, 9}); }).find("changed from 9 to 2") != npos);
}

TEST_CASE("tables of any sizes add up") {
  std::mt19937 random(4);
  std::map<std::string, std::uint64_t> expected;
  TableSum sum;
  for (int table = 60; table >= 0; --table) {
    std::vector<WordCount> entries;
    for (std::size_t left = random() % (1 + table * table / 8); left > 0; --left) {
      const auto entry = expected.try_emplace(std::to_string(random() % 500)).first;
      ++entry->second;
      entries.push_back({entry->first, 1});
    }
    sum.add(table_from(entries));
  }
  const WordTable total = std::move(sum).total();
  std::map<std::string, std::uint64_t> found;
  for (const auto& [word, count] : commonest(total, 0)) found.emplace(word, count);
  CHECK(found == expected);
}
