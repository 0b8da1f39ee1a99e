#include "text_file.hpp"

#include <unicode/utf8.h>

#include <algorithm>
#include <future>
#include <span>
#include <thread>

#include "common/command/errors.hpp"
#include "vector_scan.hpp"

namespace mpilab {
namespace {

constexpr std::string_view advice =
    "name the file's encoding with --encoding, such as UTF-16LE or windows-1252";

}  // namespace

std::size_t find_invalid_utf8(std::string_view text, Kernel kernel) {
  constexpr std::size_t block = 4096;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  for (std::size_t at = 0; at < text.size();) {
    if (kernel == Kernel::fast) at = skip_ordinary_utf8(text, at);
    const std::size_t stretch = at < 2 ? 2 : block;  // the vectors look two bytes back
    for (const std::size_t stop = std::min(at + stretch, text.size()); at < stop;) {
      const std::size_t start = at;
      UChar32 code = 0;
      U8_NEXT(bytes, at, text.size(), code);
      if (code < 0) return start;
    }
  }
  return std::string_view::npos;
}

void refuse_invalid_utf8(const std::string& path, std::size_t line, std::string_view bytes) {
  throw InputError("{}: line {}: the byte {} is not valid UTF-8; {}", path, line,
                   excerpt(bytes.substr(0, 1)), advice);
}

TextFile::TextFile(const std::string& path, const std::string& encoding)
    : path_(path), file_(path), utf8_(to_utf8(file_.bytes(), path, encoding, advice)) {
  if (utf8_.converted.size() > 0) file_.page_out(file_.bytes().size());
}

std::size_t TextFile::find_invalid(Range part, Kernel kernel) const {
  const std::string_view bytes = text().substr(part.begin, part.size());
  if (utf8_.converted.size() == 0 && !bytes.empty()) file_.page_in(bytes);
  const std::size_t invalid = find_invalid_utf8(bytes, kernel);
  return invalid == std::string_view::npos ? invalid : part.begin + invalid;
}

void TextFile::validate(Kernel kernel, std::size_t ranks) const {
  constexpr std::size_t worth_a_thread = std::size_t{8} << 20;
  const std::size_t threads = std::min<std::size_t>(
      {ranks, std::thread::hardware_concurrency(), text().size() / worth_a_thread});
  const std::vector<Range> parts = cut_between_words(text(), std::max<std::size_t>(threads, 1), {});
  std::vector<std::future<std::size_t>> others;
  for (const Range part : std::span(parts).subspan(1)) {
    others.push_back(std::async([=, this] { return find_invalid(part, kernel); }));
  }
  std::size_t invalid = find_invalid(parts[0], kernel);
  for (auto& other : others) invalid = std::min(invalid, other.get());
  if (invalid == std::string_view::npos) return;
  refuse_invalid_utf8(path_, line_number(text(), invalid), text().substr(invalid));
}

}  // namespace mpilab
