#pragma once

#include <functional>

#include "common/files/input_file.hpp"
#include "common/files/pgm.hpp"
#include "common/tuning/kernel.hpp"

namespace mpilab {

/// A PGM file's pixels. Throws InputError.
class ImageFile {
 public:
  ImageFile(const std::string& path, Kernel kernel);

  std::span<const std::uint8_t> pixels() const { return image_.pixels; }

  /// Finishes reading a binary image, which keeps page faults out of the timed phases.
  void page_in() const;

 private:
  InputFile file_;
  Image image_;
};

/// For --read own, which needs a binary image. Throws InputError.
StoredImage locate_binary_image(const WindowedFile& file);

/// Hands the pixels that lie in the bytes `part` of the file to `take`, a window at a time.
/// Throws InputError.
void read_pixels(const WindowedFile& file, const StoredImage& image, Range part,
                 const std::function<void(std::span<const std::uint8_t>)>& take);

}  // namespace mpilab
