#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "common/command/command_line.hpp"
#include "common/command/errors.hpp"
#include "common/files/encoding.hpp"
#include "common/files/input_file.hpp"
#include "common/files/network.hpp"
#include "common/files/output_file.hpp"
#include "common/files/pgm.hpp"
#include "common/partition.hpp"
#include "tests/catch.hpp"

using namespace mpilab;
using namespace std::literals;
namespace fs = std::filesystem;

namespace {

struct Scratch {
  fs::path folder = fs::temp_directory_path() / ("mpilab-unit-" + std::to_string(getpid()));
  Scratch() { fs::create_directories(folder); }
  ~Scratch() { fs::remove_all(folder); }
};

std::string contents(const fs::path& path) { return std::string(InputFile(path).bytes()); }

std::vector<int> pixels_of(std::string_view bytes) {
  const Image image = parse_pgm(bytes, "x.pgm");
  return {image.pixels.begin(), image.pixels.end()};
}

}  // namespace

TEST_CASE("even parts cover the items in order and differ by at most one") {
  for (const std::size_t total : {0UL, 1UL, 7UL, 64UL, 218500UL, (1UL << 40) + 3}) {
    for (std::size_t parts = 1; parts <= 33; ++parts) {
      std::size_t next = 0;
      for (const Range part : even_parts(total, parts)) {
        REQUIRE(part.begin == next);
        REQUIRE(part.size() - total / parts <= 1);
        next = part.end;
      }
      REQUIRE(next == total);
    }
  }
  CHECK(pieces(0, 4) == std::vector<Range>{{0, 0}});
  CHECK(pieces(8, 4) == std::vector<Range>{{0, 4}, {4, 8}});
  CHECK(pieces(9, 4).size() == 3);
}

TEST_CASE("PGM headers and rasters in every legal layout") {
  const std::vector<int> expected{10, 32, 0, 35};
  for (const std::string_view bytes : {
           "P2\n2 2\n255\n10 32\n0 35\n"sv,
           "P2 2 2 255 10 32 0 35"sv,
           "P2\r\n# c\r\n2 2\r\n255\r\n10\r\n32 0\r\n35\r\n"sv,
           "P2#c\n2#c\n2#c\n35#c\n010 32#c\n0000 35 trailing"sv,
           "\xEF\xBB\xBFP2\t2\r2\r99\r10 32 0 35"sv,
           "P5\n2 2\n255\n\n \0#"sv,
           "P5 2 2 255#c\n\n \0#next image"sv,
       }) {
    CAPTURE(bytes);
    CHECK(pixels_of(bytes) == expected);
  }
}

TEST_CASE("an image may have no pixels") { CHECK(pixels_of("P2 0 0 255").empty()); }

TEST_CASE("a bad image is refused with its cause") {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"", "empty"},
      {"GIF89a", "P2 or P5"},
      {"P6 1 1 255 abc", "ppmtopgm"},
      {"P5 1 1 65535 ab", "pamdepth 255"},
      {"P2 1 1 0 0", "maxval is 0"},
      {"P2\n2\n", "ends before the height"},
      {"P2\n-2 2 255", "line 2: expected the width"},
      {"P2 99999999999999999999 1 255", "width is over"},
      {"P2 2000000000 2000000000 255 1", "truncated"},
      {"P5 2000000000 2000000000 255 1", "truncated"},
      {"P2 2 2 255 1 2 3      ", "it holds 3"},
      {"P2 2 1 255\n1\n2.5", "line 3: expected a pixel"},
      {"P2 2 2 255 1 2 3 256", "row 1, column 1 is 256"},
      {"P5 2 1 64 0z", "row 0, column 1 is 122, above the maxval of 64"},
  };
  for (const auto& bad : cases)
    CHECK(contains(error_from([&] { pixels_of(bad.first); }), bad.second));
}

TEST_CASE("a written image reads back the same") {
  const Scratch scratch;
  std::mt19937 random(1);
  std::vector<std::uint8_t> pixels(37 * 5);
  for (auto& pixel : pixels) pixel = random() % 201;
  for (const PgmForm form : {PgmForm::plain, PgmForm::binary}) {
    write_pgm(scratch.folder / "x.pgm", {37, 5, 200, pixels, {}}, form);
    const std::string bytes = contents(scratch.folder / "x.pgm");
    CHECK(bytes.starts_with(form == PgmForm::plain ? "P2\n37 5\n200\n" : "P5\n37 5\n200\n"));
    CHECK(pixels_of(bytes) == std::vector<int>(pixels.begin(), pixels.end()));
  }
}

TEST_CASE("a matrix reads the same however it is typed") {
  const std::vector<std::uint8_t> path{0, 1, 0, 1, 0, 1, 0, 1, 0};
  for (const std::string_view text : {
           "0 1 0\n1 0 1\n0 1 0"sv,
           "0\t1\t0\r\n1\t0\t1\r\n\r\n0\t1\t0\r\n"sv,
           "0,1,0\r1,0,1\r,,\r0,1,0\r"sv,
           "\xEF\xBB\xBF"
           "0;1;0\n1;0;1\n0;1;0\n"sv,
           "| 0 | 1 | 0 |\n|---|---|---|\n| 1 | 0 | 1 |\n| 0 | 1 | 0 |\n"sv,
           "010\n101\n010\n"sv,
           "```text\n0 1 0\n1 0 1\n0 1 0\n```"sv,
           "0.0 1.0 0.0\n1.000e+00 0 1.\n0 1 0"sv,
           "0,0;1,0;0,0\n1,00;0,00;1,00\n0;1;0"sv,
           "0,1,0;\n1,0,1;\n0,1,0;"sv,
           "# a path\n0 1 0 // end\n1 0 1 # middle\n0 1 0"sv,
           "Path of 3 nodes\n3\n0 1 0\n1 0 1\n0 1 0"sv,
           "3 3\n010\n101\n010"sv,
           "3 x 3\n0 1 0\n1 0 1\n0 1 0"sv,
           "1 1 0\n1 7 1\n0 1 1"sv,
           "- 1 0\n1 - 1\n0 1 -"sv,
           "[[0, 1, 0],\n [1, 0, 1],\n [0, 1, 0]]"sv,
           "\"0\",\"1\",\"0\"\n\"1\",\"0\",\"1\"\n\"0\",\"1\",\"0\""sv,
           ",0,1,2\n0,0,1,0\n1,1,0,1\n2,0,1,0"sv,
           "  A B C\nA 0 1 0\nB 1 0 1\nC 0 1 0"sv,
           "\xFF\xFE"
           "0\0001\0000\0\n\0001\0000\0001\0\n\0000\0001\0000\0"sv,
       }) {
    CAPTURE(text);
    CHECK(parse_network(text, "m").links == path);
  }
}

TEST_CASE("a table may have names of several words, and empty cells") {
  const std::vector<std::uint8_t> path{0, 1, 0, 1, 0, 1, 0, 1, 0};
  for (const char* text : {
           ",Node A,Node B,Node C\nNode A,0,1,0\nNode B,1,0,1\nNode C,0,1,0\n",
           "Node 1;0;1;0\r\nNode 2;1,0;0;1\r\nNode 3;0;1;0\r\n",
           "to,\"Ur, Iraq\",B #2,Å\n\"Ur, Iraq\",0,1,0\nB #2,1,0,1\nÅ,0,1,0",
           "\"New York\" \"Rome\" \"La Paz\"\n\"New York\" 0 1 0\n\"Rome\" 1 0 1\n\"La Paz\" 0 1 0",
           "        Node 0  Node 1  Node 2\nNode 0  0  1  0\nNode 1  1  0  1\nNode 2  0  1  0",
           "| | A a | B b | C c |\n|-|-|-|-|\n| A a | | 1 | |\n| B b | 1 | | 1 |\n| C c | | 1 | |",
           ",a,b,c\na,,1,\nb,1,,1\nc,,1,\n",
           "My net,,,,\n,,,,\n,,a,b,c\n,a,,1,\n,b,1,,1\n,c,,1,\ninitiator,1,,,",
           ",0,1,2\n0,,1.0,\n1,1.0,,1.0\n2,,1.0,",
           ",10,20,30\n10,0,1,0\n20,1,0,1\n30,0,1,0",
           "a,b,c\n,1,\n1,,1\n,1,",
           "0,1,2\n,1,\n1,,1\n,1,",
           "\t1\t\n1\t\t1\n\t1\t",
           ",1,0\n1,,1\n0,1,",
           ",1.0,0.0\n1.0,,1.0\n0.0,1.0,",
       }) {
    CAPTURE(text);
    CHECK(parse_network(text, "m").links == path);
  }
  for (const char* two : {",1\n1,", ",a,b\na,,1\nb,1,", ",0,1\n0,0,1\n1,1,0", "a,b\n0,1\n1,0",
                          "1,2\n0,1\n1,0", "0\t\t1\n1\t\t0"}) {
    CHECK(parse_network(two, "m").nodes == 2);
  }
  for (const char* three : {",1,1\n1,,1\n1,1,", ",0,1\n0,,1\n1,1,"}) {
    CHECK(parse_network(three, "m").nodes == 3);
  }
}

TEST_CASE("an edge list is named as one, whatever its shape") {
  for (const char* text :
       {"0 1\n1 2\n2 3\n3 0\n", "0 1\n1 2", "1,2\n2,3", "1 2\n1 3\n2 3", "4\n0 1\n1 2\n2 3",
        "4 3\n0 1\n1 2\n2 3", "0 1 1\n1 2 1\n2 0 1", "0 1 0.5\n1 2 2", "from,to\n0,1\n0,2",
        "0 1 {'weight': 3}\n1 2 {}", "a b\nb c", "0 -> 1\n1 -> 2", "0 - 1\n1 - 2\n2 - 3",
        "(0, 1)\n(1, 2)\n(2, 3)", "0 1\n1 0\n1 2\n2 1"}) {
    CAPTURE(text);
    CHECK(contains(error_from([&] { parse_network(text, "m"); }), "edge list"));
  }
}

TEST_CASE("small matrices are not taken for size lines") {
  for (const char* two : {"01\n10", "1 1\n1 1", "2\n0 1\n1 0", "2 2\n0 1\n1 0", "11\n11"}) {
    CHECK(parse_network(two, "m").nodes == 2);
  }
  for (const char* one : {"0", "1", "1\n0"}) CHECK(parse_network(one, "m").nodes == 1);
  for (const int nodes : {10, 11, 100}) {
    std::string text = std::to_string(nodes) + "\n";
    for (int i = 0; i < nodes; ++i) text += std::string(nodes, '1') + "\n";
    CHECK(parse_network(text, "m").nodes == nodes);
  }
}

TEST_CASE("the initiator comes from the file unless one is given") {
  CHECK(parse_network("initiator 1\n0 1\n1 0", "m").initiator == 1);
  CHECK(parse_network("0 1\n1 0\nInitiator: 1", "m").initiator == 1);
  CHECK(parse_network("0 1\n1 0\ninitiator 9", "m", 0).initiator == 0);
  CHECK_FALSE(parse_network("0 1\n1 0", "m").initiator);
}

TEST_CASE("a bad matrix is refused with its cause") {
  const std::pair<std::string, std::string_view> cases[] = {
      {"just words", "no matrix"},
      {"0 1 0\n1 0\n0 1 0", "line 2: the matrix is ragged: row 1 has 2 entries, expected 3"},
      {"0 1\n1 0 1\n0 1 0", "line 1: the matrix is ragged"},
      {"0 1 0\n1 0 1", "2 rows of 3"},
      {"0 1 1\n1 0 1\n0 1 0", "row 0, column 2 is 1 but row 2, column 0 is 0"},
      {"0 1 0 0\n1 0 0 0\n0 0 0 1\n0 0 1 0", "unreachable from node 0: 2, 3"},
      {"0 2 3\n2 0 1\n3 1 0", "row 0, column 1 is 2"},
      {",A a,B b\nA a,0,1\nB b,,0", "line 2: one-way link"},
      {",A a,B b\nA a,0,1\nB b,n/a,0", "line 3: row 1, column 0 is no number"},
      {",A a,B b,C c\nA a,0,1,0\nB b,1,0\nC c,0,1,0", "line 3: the matrix is ragged"},
      {",0,1,2\n0,,1,1\n1,,,1\n2,1,1,", "one-way link"},
      {",a,b,c\na,,1,\nb,1,,\nc,,,", "unreachable from node 0: 2"},
      {"0 2\n2 0", "row 0, column 1 is 2"},
      {"0 1 0\n1 0 l\n0 1 0", "line 2: 'l' is not 0 or 1"},
      {"5\n0 1\n1 0", "size as 5, but 2 rows"},
      {"0 1\n1 0\ninitiator 2", "line 3: initiator 2 is not a rank from 0 to 1"},
      {"initiator 0\ninitiator 1\n0 1\n1 0", "another initiator"},
      {std::string(5000, '1'), "limit is 4096 nodes"},
  };
  for (const auto& bad : cases) {
    CHECK(contains(error_from([&] { parse_network(bad.first, "m"); }), bad.second));
  }
}

TEST_CASE("text is converted to UTF-8 by its mark or its named encoding") {
  CHECK(to_utf8("\xEF\xBB\xBFx", "t", "latin1").text == "x");
  CHECK(to_utf8("\xFE\xFF\0\xE9"sv, "t").text == "é");
  CHECK(to_utf8("\xFF\xFE\0\0\xE9\0\0\0"sv, "t").text == "é");
  CHECK(to_utf8(std::string(50000, '\xE9'), "t", "latin1").text.size() == 100000);
  CHECK(contains(error_from([] { to_utf8("\xFF\xFEx\0y"sv, "t"); }), "not valid UTF-16LE"));
  CHECK(is_known_encoding("windows-1252"));
  CHECK_FALSE(is_known_encoding("no-such"));
}

TEST_CASE("a document is named as one by every reader") {
  const std::pair<std::string_view, std::string_view> cases[] = {{"PK\3\4\x14\0"sv, ".xlsx"},
                                                                 {"\xD0\xCF\x11\xE0\xA1", ".xls "},
                                                                 {"%PDF-1.7\n0 1\n1 0", "PDF"}};
  for (const auto& each : cases) {
    for (const std::string& error : {error_from([&] { parse_network(each.first, "m"); }),
                                     error_from([&] { to_utf8(each.first, "t", "latin1"); })}) {
      CHECK((contains(error, each.second) && contains(error, "save it as CSV")));
    }
    CHECK(contains(error_from([&] { pixels_of(each.first); }), each.second));
  }
}

TEST_CASE("wide text with no mark is read only under its own name") {
  for (const std::u32string_view text : {U"the cat"sv, U"1\n2\n"sv, U"слово"sv, U"यह शब्द\n"sv}) {
    for (const std::string name : {"UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"}) {
      const int width = name[4] == '1' ? 2 : 4;
      std::string bytes;
      for (const char32_t code : text) {
        for (int i = 0; i < width; ++i) {
          bytes += static_cast<char>(code >> 8 * (name[6] == 'B' ? width - 1 - i : i));
        }
      }
      CAPTURE(name, bytes);
      for (const std::string given : {"UTF-8", "latin1", "utf-16"}) {
        CHECK(contains(error_from([&] { to_utf8(bytes, "t", given); }), "no byte-order mark"));
      }
      CHECK(contains(error_from([&] { to_utf8(bytes, "t", name); }), "nothing was thrown"));
    }
  }
  for (const std::string_view text : {"the\0cat\0sat\0"sv, "a\nb\nc\n\x1a"sv}) {
    CHECK(to_utf8(text, "t").text == text);
  }
}

TEST_CASE("an output replaces the old file only when committed") {
  const Scratch scratch;
  const fs::path path = scratch.folder / "out";
  write_file(path, "old");
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  OutputFile(path).write("abandoned");
  CHECK(contents(path) == "old");
  CHECK(std::distance(fs::directory_iterator(scratch.folder), {}) == 1);

  fs::create_symlink(path, scratch.folder / "link");
  write_file(scratch.folder / "link", "new");
  CHECK(contents(path) == "new");
  CHECK(fs::status(path).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(contains(error_from([&] { check_writable(path, {scratch.folder / "link"}); }), "twice"));
  CHECK(contains(error_from([] { write_file("/dev/full", "x"); }), "No space"));
}

TEST_CASE("integers on the command line are decimal and in range") {
  const auto parse = [](const char* word) {
    std::int64_t value = -1;
    CommandLine line("p", "");
    line.integer("N", value, 0, 99, "");
    const char* argv[] = {"p", word};
    line.parse(2, argv);
    return value;
  };
  CHECK(parse("010") == 10);
  for (const char* bad : {"100", "-1", "1e1", "0x10", "7x", "99999999999999999999"}) {
    CHECK_THROWS_AS(parse(bad), UsageError);
  }
}
