// Keeps the first bytes of the data that calls carry, for the replay to show.
#pragma once

#include <optional>

#include "tracer/recorder/buffers.hpp"
#include "tracer/recorder/log_writer.hpp"

namespace mpilab::tracer {

/// Where the first bytes of a buffer lie, in the order of its datatype.
class Opening {
 public:
  Opening() = default;
  explicit Opening(const Footprint& footprint);

  [[nodiscard]] bool empty() const { return bytes_ == 0; }
  void copy_to(Glimpse& glimpse) const;

 private:
  std::array<Range, 8> ranges_{};
  std::int64_t bytes_ = 0;
};

class Glimpses {
 public:
  /// Until this is called, nothing is kept. Throws as MappedFile does.
  void open(const std::string& path, std::size_t most);
  [[nodiscard]] bool wanted() const { return kept_ < most_; }

  /// Of what the send or collective at `index` gives, or of the collective's result.
  void keep(const LogWriter& log, RecordIndex index, const Opening& data, bool is_result = false);

 private:
  std::optional<MappedFile> file_;
  std::size_t kept_ = 0;
  std::size_t most_ = 0;
};

}  // namespace mpilab::tracer
