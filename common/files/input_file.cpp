#include "common/files/input_file.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "common/command/errors.hpp"
#include "common/files/windowed_file.hpp"

namespace mpilab {

InputFile::InputFile(const std::string& path, std::size_t max_bytes) {
  const WindowedFile file(path);
  const std::size_t size = file.size();
  if (size > max_bytes) {
    throw InputError("{}: the file has {} bytes, and the limit is {}", path, size, max_bytes);
  }
  require_memory(size, path + ": the file");
  pages_ = file.map({0, size}).pages;
}

void InputFile::page_in(std::string_view part) const { fault_in(part); }

void InputFile::page_out(std::size_t count) const { madvise(pages_.get(), count, MADV_DONTNEED); }

std::size_t line_number(std::string_view text, std::size_t offset) {
  std::size_t line = 1;
  for (std::size_t i = 0; i < offset; ++i) {
    const bool lone_return = text[i] == '\r' && text.substr(i + 1, 1) != "\n";
    if (text[i] == '\n' || lone_return) ++line;
  }
  return line;
}

std::string_view take_line(std::string_view& text) {
  const auto ends_line = [](char c) { return c == '\n' || c == '\r'; };
  const std::string_view line(text.begin(), std::ranges::find_if(text, ends_line));
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

}  // namespace mpilab
