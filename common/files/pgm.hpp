#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "common/files/windowed_file.hpp"
#include "common/tuning/buffer.hpp"

namespace mpilab {

/// A grey image of one byte a pixel. A binary image's `pixels` point into the bytes it came from.
struct Image {
  std::size_t width = 0;
  std::size_t height = 0;
  int maxval = 255;
  std::span<const std::uint8_t> pixels;
  Buffer<std::uint8_t> storage;
};

inline std::span<const std::uint8_t> as_pixels(std::string_view bytes) {
  return {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
}

struct SamplesRead {
  std::size_t bytes = 0;
  std::size_t samples = 0;
};

/// An optional short cut for plain images. Given text that does not start inside a number, it
/// reads as many whole numbers up to 255 as it likes, and leaves anything unusual to the reader.
using SampleScanner =
    std::function<SamplesRead(std::string_view text, std::span<std::uint8_t> samples)>;

/// Reads the first image of a P2 or P5 file, as Netpbm does. Throws InputError.
Image parse_pgm(std::string_view bytes, const std::string& name, const SampleScanner& scanner = {});

/// A binary image whose pixels stay in its file.
struct StoredImage {
  Image header;  // with no pixels
  Range raster;  // in the file
};

/// Reads only the header, with the errors of parse_pgm. Returns nothing for a plain image.
std::optional<StoredImage> locate_raster(const WindowedFile& file);

/// Throws InputError for a pixel above the maxval. `pixels` are the image's from number `first` on.
void check_pixels(const Image& image, std::span<const std::uint8_t> pixels, std::size_t first,
                  const std::string& name);

enum class PgmForm { plain, binary };

void write_pgm(const std::string& path, const Image& image, PgmForm form);

}  // namespace mpilab
