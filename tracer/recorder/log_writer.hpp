// One rank's log, in shared mappings: what is stored is in the files even after SIGKILL.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "tracer/log_format.hpp"

namespace mpilab::tracer {

/// A new file that is mapped up to its limit, and grows as it is filled.
class MappedFile {
 public:
  /// Throws std::system_error if the file cannot be made with `least_bytes`.
  MappedFile(const std::string& path, std::size_t least_bytes, std::size_t limit_bytes);

  [[nodiscard]] void* data() const { return data_; }
  /// False if there is no room for so many.
  bool reserve(std::size_t bytes) { return bytes <= allocated_ || grow(bytes); }

 private:
  bool grow(std::size_t bytes);

  int file_;
  void* data_ = nullptr;
  std::size_t limit_ = 0;
  std::size_t allocated_ = 0;
};

/// Lives as long as the rank does, because exit handlers still write to it.
class LogWriter {
 public:
  LogWriter(const std::string& folder, int rank, std::size_t limit_bytes);

  [[nodiscard]] Header& header() const { return *header_; }
  [[nodiscard]] bool full() const { return (header_->pulse.marks & mark::truncated) != 0; }
  [[nodiscard]] RecordIndex size() const { return size_; }
  [[nodiscard]] Record& operator[](RecordIndex index) const { return records_[index]; }
  [[nodiscard]] std::span<Record> from(RecordIndex first) const {
    return {records_ + first, size_ - first};
  }

  /// Readers see the record after publish(). A full log drops it, and says so in its header.
  void append(const Record& record);
  void shrink_to(RecordIndex size) { size_ = size; }
  void publish();

  /// Stores each different list once.
  ListNumber list(std::span<const std::byte> numbers);
  template <typename Item>
  ListNumber list_of(const Item& items) {
    return list(std::as_bytes(std::span{items}));
  }

  [[nodiscard]] std::span<const std::int64_t> stored(std::size_t number) const {
    return stored_.at(number);
  }

 private:
  MappedFile lists_;
  MappedFile file_;
  Header* header_;
  Record* records_;
  RecordIndex size_ = 0;
  std::unordered_map<std::string_view, ListNumber> list_numbers_;
  std::vector<std::span<const std::int64_t>> stored_{1};
};

}  // namespace mpilab::tracer
