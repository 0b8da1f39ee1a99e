#include "common/files/windowed_file.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <utility>

#include "common/command/errors.hpp"

namespace mpilab {
namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

struct OpenedFile {
  std::unique_ptr<std::FILE, CloseFile> stream;
  std::size_t size;
};

[[noreturn]] void refuse_unreadable(const std::string& path, std::string_view cause) {
  throw InputError("{}: cannot read it: {}", path, cause);
}

OpenedFile open_regular_file(const std::string& path) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (error) refuse_unreadable(path, error.message());
  if (is_directory(status)) throw InputError("{}: this is a directory, not a file", path);
  if (!is_regular_file(status)) {
    throw InputError("{}: this is a pipe or a device; save the input to a file first", path);
  }
  std::unique_ptr<std::FILE, CloseFile> stream(std::fopen(path.c_str(), "rb"));
  if (!stream) refuse_unreadable(path, std::strerror(errno));
  const std::size_t size = std::filesystem::file_size(path, error);
  if (error) refuse_unreadable(path, error.message());
  return {std::move(stream), size};
}

}  // namespace

void fault_in(std::string_view bytes) {
  // Linux maps this much at each fault. MADV_POPULATE_READ visits every page, and is slower.
  constexpr std::size_t fault_around = std::size_t{64} << 10;
  for (std::size_t offset = 0; offset < bytes.size(); offset += fault_around) {
    [[maybe_unused]] const char touched = static_cast<const volatile char*>(bytes.data())[offset];
  }
}

WindowedFile::WindowedFile(std::string path)
    : path_(std::move(path)), size_(open_regular_file(path_).size) {}

FileWindow WindowedFile::map(Range range) const {
  range = overlap(range, {0, size_});
  if (range.size() == 0) return {};
  const OpenedFile file = open_regular_file(path_);
  if (file.size != size_) {
    throw InputError("{}: its size changed from {} to {} bytes while it was being read", path_,
                     size_, file.size);
  }
  const std::size_t lead = range.begin % static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t length = lead + range.size();
  void* start = mmap(nullptr, length, PROT_READ, MAP_PRIVATE, fileno(file.stream.get()),
                     static_cast<off_t>(range.begin - lead));
  if (start == MAP_FAILED) refuse_unreadable(path_, std::strerror(errno));
  return {Pages(start, Unmap{length}), {static_cast<const char*>(start) + lead, range.size()}};
}

}  // namespace mpilab
