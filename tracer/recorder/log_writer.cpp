#include "tracer/recorder/log_writer.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <limits>
#include <memory>
#include <system_error>

namespace mpilab::tracer {
namespace {

constexpr std::size_t first_bytes = 4096;
constexpr std::size_t most_list_bytes = std::size_t{16} << 20U;

std::size_t bytes_for(std::size_t records) { return sizeof(Header) + records * sizeof(Record); }

/// Passing `ulimit -f` would kill the rank, and most of `ulimit -v` belongs to the program.
std::size_t within_limits(std::size_t bytes) {
  rlimit file_size{};
  rlimit memory{};
  getrlimit(RLIMIT_FSIZE, &file_size);
  getrlimit(RLIMIT_AS, &memory);
  return std::min({bytes, std::size_t{file_size.rlim_cur}, std::size_t{memory.rlim_cur / 2},
                   bytes_for(std::numeric_limits<std::int32_t>::max())});
}

}  // namespace

MappedFile::MappedFile(const std::string& path, std::size_t least_bytes, std::size_t limit_bytes)
    : file_{open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0644)},
      limit_{std::max(within_limits(limit_bytes), least_bytes)} {
  if (file_ >= 0) data_ = mmap(nullptr, limit_, PROT_READ | PROT_WRITE, MAP_SHARED, file_, 0);
  if (file_ < 0 || data_ == MAP_FAILED) {
    throw std::system_error{errno, std::generic_category(), path};
  }
  if (!reserve(least_bytes)) {
    throw std::system_error{std::make_error_code(std::errc::no_space_on_device), path};
  }
}

/// Claims disk space before it is written to, so that a full disk is no SIGBUS.
bool MappedFile::grow(std::size_t bytes) {
  const std::size_t wanted = std::min(std::max(bytes + allocated_ / 2, first_bytes), limit_);
  if (wanted < bytes || posix_fallocate(file_, 0, static_cast<off_t>(wanted)) != 0) return false;
  allocated_ = wanted;
  return true;
}

LogWriter::LogWriter(const std::string& folder, int rank, std::size_t limit_bytes)
    : lists_{folder + '/' + lists_name(rank), first_bytes,
             std::min(limit_bytes / 4, most_list_bytes)},
      file_{folder + '/' + log_name(rank), bytes_for(1), limit_bytes},
      header_{std::construct_at(static_cast<Header*>(file_.data()))},
      records_{reinterpret_cast<Record*>(header_ + 1)} {}

void LogWriter::append(const Record& record) {
  if (!file_.reserve(bytes_for(size_ + 1))) {
    header_->pulse.marks |= mark::truncated;
    return;
  }
  records_[size_++] = record;
}

void LogWriter::publish() {
  std::atomic_ref{header_->records}.store(size_, std::memory_order_release);
  std::atomic_ref{header_->pulse.version}.store(header_->pulse.version + 1,
                                                std::memory_order_release);
}

ListNumber LogWriter::list(std::span<const std::byte> numbers) {
  if (numbers.empty()) return 0;
  const std::string_view key{reinterpret_cast<const char*>(numbers.data()), numbers.size()};
  if (const auto known = list_numbers_.find(key); known != list_numbers_.end()) {
    return known->second;
  }
  const std::size_t length = numbers.size() / sizeof(std::int64_t);
  const std::size_t words = header_->list_words + 1 + length;
  if (list_numbers_.size() == std::numeric_limits<ListNumber>::max() ||
      !lists_.reserve(words * sizeof(std::int64_t))) {
    return 0;
  }
  std::int64_t* const stored = static_cast<std::int64_t*>(lists_.data()) + header_->list_words;
  *stored = static_cast<std::int64_t>(length);
  std::memcpy(stored + 1, numbers.data(), numbers.size());
  std::atomic_ref{header_->list_words}.store(words, std::memory_order_release);
  const auto number = static_cast<ListNumber>(list_numbers_.size() + 1);
  list_numbers_.emplace(std::string_view{reinterpret_cast<const char*>(stored + 1), key.size()},
                        number);
  stored_.emplace_back(stored + 1, length);
  return number;
}

}  // namespace mpilab::tracer
