#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "common/partition.hpp"
#include "common/tuning/buffer.hpp"

namespace mpilab {

/// Some bytes of a file, which stay mapped for as long as this lives.
struct FileWindow {
  Pages pages{nullptr, Unmap{0}};
  std::string_view bytes;
};

/// Takes the page faults now, since a prefetch of a page that is not yet mapped does nothing.
void fault_in(std::string_view bytes);

/// A file of any size, of which only a window at a time takes memory or addresses. It is not kept
/// open, because a simulator's thousands of ranks share one limit on open files.
class WindowedFile {
 public:
  /// A window of this size is worth its system calls.
  static constexpr std::size_t window_bytes = std::size_t{4} << 20;

  /// Throws InputError for a file that is unreadable.
  explicit WindowedFile(std::string path);

  const std::string& path() const { return path_; }
  std::size_t size() const { return size_; }

  /// Maps as much of `range` as lies in the file. Throws InputError if the file's size has changed.
  FileWindow map(Range range) const;

 private:
  std::string path_;
  std::size_t size_;
};

}  // namespace mpilab
