#include "tracer/recorder/glimpses.hpp"

#include <bit>

namespace mpilab::tracer {

Opening::Opening(const Footprint& footprint) {
  for (std::size_t nth = 0; nth < std::min(footprint.size(), ranges_.size()); ++nth) {
    const auto [begin, end] = footprint[nth];
    const std::int64_t taken = std::min(end - begin, std::ssize(Glimpse{}.data) - bytes_);
    ranges_.at(nth) = {begin, begin + taken};
    bytes_ += taken;
  }
}

/// Byte by byte, because AddressSanitizer would report a memcpy as the program's own.
void Opening::copy_to(Glimpse& glimpse) const {
  for (const auto [begin, end] : ranges_) {
    for (std::int64_t at = begin; at < end; ++at) {
      glimpse.data.at(glimpse.bytes++) = *std::bit_cast<const volatile char*>(at);
    }
  }
}

void Glimpses::open(const std::string& path, std::size_t most) {
  file_.emplace(path, sizeof(Glimpse), most * sizeof(Glimpse));
  most_ = most;
}

void Glimpses::keep(const LogWriter& log, RecordIndex index, const Opening& data, bool is_result) {
  if (!file_ || !wanted() || data.empty() || log.full()) return;
  if (!file_->reserve((kept_ + 1) * sizeof(Glimpse))) return;
  Glimpse glimpse{.record = index, .is_result = is_result ? std::uint16_t{1} : std::uint16_t{0}};
  data.copy_to(glimpse);
  static_cast<Glimpse*>(file_->data())[kept_++] = glimpse;
}

}  // namespace mpilab::tracer
