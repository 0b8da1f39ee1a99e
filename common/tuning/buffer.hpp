#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <type_traits>

namespace mpilab {

/// Throws InputError if `bytes` exceeds this machine's memory or this process's limit.
void require_memory(std::size_t bytes, std::string_view what);

struct Unmap {
  std::size_t bytes;
  void operator()(void* start) const;
};
using Pages = std::unique_ptr<void, Unmap>;

/// Zeroed memory that is already paged in. Throws std::bad_alloc if there is not enough.
Pages allocate_pages(std::size_t bytes);

/// A large array. It uses huge pages, because filling ordinary ones is mostly page-fault time,
/// and takes its faults when it is made, so that they stay out of the timed phases.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() = default;
  explicit Buffer(std::size_t size) : pages_(allocate_pages(size * sizeof(T))), size_(size) {}

  T* data() const { return static_cast<T*>(pages_.get()); }
  std::size_t size() const { return size_; }
  std::span<T> span() const { return {data(), size_}; }

 private:
  Pages pages_{nullptr, Unmap{0}};
  std::size_t size_ = 0;
};

}  // namespace mpilab
