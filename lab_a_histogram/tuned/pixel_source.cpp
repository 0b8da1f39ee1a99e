#include "pixel_source.hpp"

#include <utility>

#include "common/mpi/session.hpp"
#include "common/mpi/trial.hpp"
#include "common/tuning/own_reading.hpp"
#include "image_file.hpp"

namespace mpilab {
namespace {

class ScatteredPixels : public PixelSource {
 public:
  /// Only the master has the `image`.
  ScatteredPixels(MPI_Comm comm, std::unique_ptr<ImageFile> image)
      : image_(std::move(image)), scatter_(comm, [&](std::size_t parts) {
          return even_parts(image_->pixels().size(), parts);
        }) {}

  void deliver(Stopwatch& stopwatch, const ScatterInRounds::Count& count) override {
    scatter_.run(image_ ? image_->pixels().data() : nullptr, stopwatch, count);
  }

 private:
  std::unique_ptr<ImageFile> image_;
  ScatterInRounds scatter_;
};

class OwnPixels : public PixelSource {
 public:
  OwnPixels(MPI_Comm comm, const std::string& path) : reading_(comm, path) {
    on_every_rank(comm, [&] { image_ = locate_binary_image(reading_.file()); });
  }

  void deliver(Stopwatch& stopwatch, const ScatterInRounds::Count& count) override {
    reading_.run(image_.raster, stopwatch,
                 [&](Range share) { read_pixels(reading_.file(), image_, share, count); });
  }

  void finish() const override { reading_.finish(); }

 private:
  OwnReading reading_;
  StoredImage image_;
};

}  // namespace

std::unique_ptr<PixelSource> open_pixels(MPI_Comm comm, const HistogramOptions& options) {
  std::unique_ptr<ImageFile> image;
  on_master(comm, [&] {
    check_outputs(options);
    if (options.reading == Reading::own) return;
    image = std::make_unique<ImageFile>(options.image, options.kernel);
    image->page_in();
  });
  if (options.reading == Reading::own) return std::make_unique<OwnPixels>(comm, options.image);
  return std::make_unique<ScatteredPixels>(comm, std::move(image));
}

}  // namespace mpilab
