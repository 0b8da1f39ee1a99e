#include "image_file.hpp"

#include <utility>

#include "common/command/errors.hpp"
#include "scan_samples.hpp"

namespace mpilab {

ImageFile::ImageFile(const std::string& path, Kernel kernel) : file_(path) {
  // Plain text is let go as it is read, so that it is never all in memory beside its pixels.
  constexpr std::size_t window = std::size_t{4} << 20;
  std::size_t released = 0;
  const auto scanner = [&](std::string_view text, std::span<std::uint8_t> samples) {
    const std::size_t offset = text.data() - file_.bytes().data();
    if (offset - released >= window) {
      file_.page_out(offset);
      file_.page_in(text.substr(0, 2 * window));
      released = offset;
    }
    return kernel == Kernel::fast ? scan_samples(text.substr(0, window), samples) : SamplesRead{};
  };
  image_ = parse_pgm(file_.bytes(), path, scanner);
}

void ImageFile::page_in() const {
  if (image_.storage.size() == 0) file_.page_in(file_.bytes());
}

StoredImage locate_binary_image(const WindowedFile& file) {
  if (auto image = locate_raster(file)) return std::move(*image);
  throw InputError(
      "{}: --read own needs a binary image (P5), because in a plain one (P2) a rank cannot tell "
      "where its pixels start; use --read scatter, or convert it with pamtopnm",
      file.path());
}

void read_pixels(const WindowedFile& file, const StoredImage& image, Range part,
                 const std::function<void(std::span<const std::uint8_t>)>& take) {
  for (const Range piece : pieces(part, WindowedFile::window_bytes)) {
    const FileWindow window = file.map(piece);
    fault_in(window.bytes);
    const auto pixels = as_pixels(window.bytes);
    check_pixels(image.header, pixels, piece.begin - image.raster.begin, file.path());
    take(pixels);
  }
}

}  // namespace mpilab
