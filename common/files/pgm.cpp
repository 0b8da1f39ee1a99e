#include "common/files/pgm.hpp"

#include <algorithm>
#include <climits>
#include <utility>

#include "common/command/errors.hpp"
#include "common/files/encoding.hpp"
#include "common/files/input_file.hpp"
#include "common/files/output_file.hpp"

namespace mpilab {
namespace {

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Reads the decimal numbers of a header or a plain raster.
struct Cursor {
  std::string_view bytes;
  const std::string& name;
  std::size_t offset;

  bool is_binary() const { return bytes[1] == '5'; }
  bool at_end() const { return offset == bytes.size(); }
  std::string_view rest() const { return bytes.substr(offset); }
  std::string place() const { return fmt::format("{}: line {}", name, line_number(bytes, offset)); }

  void skip_comment() {
    if (!at_end() && bytes[offset] == '#') {
      offset = std::min(bytes.find_first_of("\r\n", offset), bytes.size());
    }
  }

  void skip_blanks() {
    for (skip_comment(); !at_end() && is_space(bytes[offset]); skip_comment()) ++offset;
  }

  std::size_t number(std::string_view what) {
    skip_blanks();
    if (at_end()) throw InputError("{}: the file ends before {}", place(), what);
    const std::string_view start = rest();
    std::size_t value = 0;
    for (; !at_end() && is_digit(bytes[offset]); ++offset) {
      value = value * 10 + (bytes[offset] - '0');
      if (value > INT_MAX) throw InputError("{}: {} is over {}", place(), what, INT_MAX);
    }
    if (!at_end() && !is_space(bytes[offset]) && bytes[offset] != '#') {
      throw InputError("{}: expected {} as a whole number, found {}", place(), what,
                       excerpt(start.substr(0, start.find_first_of(" \t\r\n"))));
    }
    return value;
  }
};

void check_magic(std::string_view bytes, const std::string& name) {
  const auto refuse = [&](std::string_view kind, std::string_view command) {
    throw InputError("{}: this is {}, not a grey PGM; convert it with {}", name, kind, command);
  };
  const std::string_view magic = bytes.substr(0, 2);
  if (magic == "P2" || magic == "P5") return;
  if (magic == "P3" || magic == "P6") refuse("a colour image (PPM)", "ppmtopgm");
  if (magic == "P1" || magic == "P4") refuse("a black-and-white image (PBM)", "pamdepth 255");
  if (magic == "P7") refuse("a PAM image", "pamtopnm | ppmtopgm");
  if (magic == "\x89P") refuse("a PNG image", "pngtopnm | ppmtopgm");
  if (magic == "\xFF\xD8") refuse("a JPEG image", "jpegtopnm | ppmtopgm");
  if (const auto kind = document_kind(bytes); !kind.empty()) {
    throw InputError("{}: this is {}, not a grey PGM; save the image in it as PGM", name, kind);
  }
  if (magic == "\xFF\xFE" || magic == "\xFE\xFF") refuse("UTF-16 text", "iconv -f UTF-16 -t ASCII");
  if (magic.starts_with('P') && magic.ends_with('\0')) {
    refuse("UTF-16 text", "iconv -f UTF-16LE -t ASCII");
  }
  if (bytes.empty()) throw InputError("{}: the file is empty", name);
  throw InputError("{}: line 1: a PGM image starts with P2 or P5, not {}", name, excerpt(magic));
}

[[noreturn]] void refuse_short(const std::string& name, const Image& image, std::string_view has) {
  throw InputError("{}: the file is truncated: its header promises {} x {} = {} pixels, but {}",
                   name, image.width, image.height, image.width * image.height, has);
}

[[noreturn]] void refuse_pixel(const std::string& name, const Image& image, std::size_t index,
                               std::size_t value) {
  throw InputError("{}: the pixel in row {}, column {} is {}, above the maxval of {}", name,
                   index / image.width, index % image.width, value, image.maxval);
}

/// A cursor just after the magic number.
Cursor open_pgm(std::string_view bytes, const std::string& name) {
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);  // from a Windows editor
  check_magic(bytes, name);
  return {bytes, name, 2};
}

Image read_header(Cursor& cursor) {
  Image image;
  image.width = cursor.number("the width");
  image.height = cursor.number("the height");
  image.maxval = static_cast<int>(cursor.number("the maxval"));
  if (image.maxval == 0 || image.maxval > UINT16_MAX) {
    throw InputError("{}: the maxval is {}, not 1 to 255", cursor.place(), image.maxval);
  }
  if (image.maxval > UINT8_MAX) {
    throw InputError("{}: the maxval {} makes this a 16-bit image; convert it with pamdepth 255",
                     cursor.place(), image.maxval);
  }
  return image;
}

/// Moves to the first pixel, and checks that all are there. The file has `unseen` bytes more than
/// the cursor has.
void enter_binary_raster(Cursor& cursor, const Image& image, std::size_t unseen) {
  // Exactly one white space ends the header; the next byte is a pixel, whatever it looks like.
  cursor.skip_comment();
  if (!cursor.at_end()) ++cursor.offset;
  const std::size_t held = cursor.rest().size() + unseen;
  if (held < image.width * image.height) {
    refuse_short(cursor.name, image, fmt::format("it holds {}", held));
  }
}

void read_plain_raster(Cursor& cursor, Image& image, const SampleScanner& scanner) {
  const std::size_t count = image.width * image.height;
  if (cursor.rest().size() / 2 < count) {
    refuse_short(cursor.name, image, fmt::format("only {} bytes follow", cursor.rest().size()));
  }
  require_memory(cursor.bytes.size() + count, cursor.name + ": the image");
  image.storage = Buffer<std::uint8_t>(count);
  const std::span<std::uint8_t> pixels = image.storage.span();
  for (std::size_t done = 0; done < count;) {
    if (scanner) {
      const SamplesRead read = scanner(cursor.rest(), pixels.subspan(done));
      cursor.offset += read.bytes;
      done += read.samples;
      if (done == count) break;
    }
    cursor.skip_blanks();
    if (cursor.at_end()) refuse_short(cursor.name, image, fmt::format("it holds {}", done));
    const std::size_t value = cursor.number("a pixel");
    if (value > UINT8_MAX) refuse_pixel(cursor.name, image, done, value);
    pixels[done++] = static_cast<std::uint8_t>(value);
  }
  image.pixels = pixels;
}

}  // namespace

void check_pixels(const Image& image, std::span<const std::uint8_t> pixels, std::size_t first,
                  const std::string& name) {
  if (image.maxval == UINT8_MAX) return;
  std::uint8_t brightest = 0;  // a loop without an early exit is vectorised
  for (const std::uint8_t pixel : pixels) brightest = std::max(brightest, pixel);
  if (brightest <= image.maxval) return;
  const auto wrong = std::ranges::find_if(pixels, [&](int p) { return p > image.maxval; });
  refuse_pixel(name, image, first + (wrong - pixels.begin()), *wrong);
}

Image parse_pgm(std::string_view bytes, const std::string& name, const SampleScanner& scanner) {
  Cursor cursor = open_pgm(bytes, name);
  Image image = read_header(cursor);
  if (cursor.is_binary()) {
    enter_binary_raster(cursor, image, 0);
    image.pixels = as_pixels(cursor.rest().substr(0, image.width * image.height));
  } else {
    read_plain_raster(cursor, image, scanner);
  }
  check_pixels(image, image.pixels, 0, name);
  return image;
}

std::optional<StoredImage> locate_raster(const WindowedFile& file) {
  // Comments make a header as long as they like, so the window grows until the header ends in it.
  for (std::size_t length = 4096;; length *= 2) {
    const FileWindow start = file.map({0, length});
    const std::size_t unseen = file.size() - start.bytes.size();
    Cursor cursor = open_pgm(start.bytes, file.path());
    if (!cursor.is_binary()) return std::nullopt;
    constexpr std::size_t quoted_in_errors = 32;
    const auto is_cut_short = [&] { return unseen > 0 && cursor.rest().size() < quoted_in_errors; };
    try {
      Image header = read_header(cursor);
      enter_binary_raster(cursor, header, unseen);
      if (is_cut_short()) continue;
      const std::size_t first = start.bytes.size() - cursor.rest().size();
      const Range raster{first, first + header.width * header.height};
      return StoredImage{std::move(header), raster};
    } catch (const InputError&) {
      if (!is_cut_short()) throw;
    }
  }
}

void write_pgm(const std::string& path, const Image& image, PgmForm form) {
  OutputFile file(path);
  file.write(fmt::format("P{}\n{} {}\n{}\n", form == PgmForm::plain ? 2 : 5, image.width,
                         image.height, image.maxval));
  if (form == PgmForm::binary) {
    file.write({reinterpret_cast<const char*>(image.pixels.data()), image.pixels.size()});
  } else {
    constexpr std::size_t per_line = 17;  // the format allows 70 characters a line
    for (std::size_t y = 0; y < image.height; ++y) {
      std::string row;
      for (std::size_t x = 0; x < image.width; ++x) {
        row += std::to_string(image.pixels[y * image.width + x]);
        row += (x + 1) % per_line == 0 || x + 1 == image.width ? '\n' : ' ';
      }
      file.write(row);
    }
  }
  file.commit();
}

}  // namespace mpilab
