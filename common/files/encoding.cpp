#include "common/files/encoding.hpp"

#include <unicode/uchar.h>
#include <unicode/ucnv.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "common/command/errors.hpp"

namespace mpilab {
namespace {

icu::LocalUConverterPointer strict_converter(const char* encoding) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUConverterPointer converter(ucnv_open(encoding, &status));
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  return converter;
}

/// Feeds `bytes` through ICU, which takes under 2 GiB a call, and hands on each piece of UTF-8.
/// Returns how many bytes it read before an invalid sequence, or npos if there is none.
template <class Take>
std::size_t convert(std::string_view bytes, const char* encoding, Take take) {
  constexpr std::ptrdiff_t most_per_call = 1 << 30;
  const auto from = strict_converter(encoding);
  const auto to = strict_converter("UTF-8");
  std::array<UChar, 1024> pivot{};
  UChar* pivot_read = pivot.data();
  UChar* pivot_write = pivot.data();
  std::array<char, 16384> piece{};
  const char* source = bytes.data();
  const char* const end = source + bytes.size();
  for (;;) {
    const char* const limit = source + std::min(end - source, most_per_call);
    char* filled = piece.data();
    UErrorCode status = U_ZERO_ERROR;
    ucnv_convertEx(to.getAlias(), from.getAlias(), &filled, piece.data() + piece.size(), &source,
                   limit, pivot.data(), &pivot_read, &pivot_write, pivot.data() + pivot.size(),
                   /*reset=*/0, /*flush=*/limit == end ? 1 : 0, &status);
    take(std::string_view(piece.data(), filled));
    if (status == U_BUFFER_OVERFLOW_ERROR) continue;
    if (U_FAILURE(status)) return source - bytes.data();
    if (limit == end) return std::string_view::npos;
  }
}

/// Read as bytes, UTF-16 and UTF-32 are largely control codes, and those are valid UTF-8.
bool is_mostly_controls(std::string_view bytes) {
  const auto controls = std::ranges::count_if(bytes, [](std::uint8_t c) { return c < ' '; });
  const bool has_odd_ones = std::ranges::any_of(bytes, [](std::uint8_t c) { return c < '\t'; });
  return has_odd_ones && 5 * controls > 2 * std::ssize(bytes);
}

}  // namespace

bool is_known_encoding(const std::string& name) {
  return !name.empty() && strict_converter(name.c_str()).isValid() != 0;
}

bool starts_with_letter(std::string_view text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::size_t at = 0;
  UChar32 code = 0;
  if (!text.empty()) U8_NEXT(bytes, at, text.size(), code);
  return u_isalpha(code) != 0;
}

bool Encoding::is_utf8() const { return ucnv_compareNames(name.c_str(), "UTF-8") == 0; }

Encoding encoding_of(std::string_view bytes, const std::string& unmarked) {
  UErrorCode status = U_ZERO_ERROR;
  const std::string_view start = bytes.substr(0, 4);
  int mark_length = 0;
  const char* marked = ucnv_detectUnicodeSignature(start.data(), static_cast<int>(start.size()),
                                                   &mark_length, &status);
  return {marked != nullptr ? marked : unmarked, static_cast<std::size_t>(mark_length)};
}

std::string_view document_kind(std::string_view bytes) {
  constexpr std::pair<std::string_view, std::string_view> kinds[] = {
      {"PK\x03\x04", "a spreadsheet, a document or a zip archive (.xlsx, .ods, .docx or .zip)"},
      {"\xD0\xCF\x11\xE0", "an Excel or Word file (.xls or .doc)"},
      {"%PDF-", "a PDF document"},
      {"{\\rtf", "an RTF document"},
      {"\x1F\x8B", "a gzip archive"},
  };
  for (const auto& [signature, kind] : kinds) {
    if (bytes.starts_with(signature)) return kind;
  }
  return {};
}

Encoding encoding_of_text(std::string_view bytes, const std::string& name,
                          const std::string& unmarked, std::string_view advice) {
  if (const std::string_view kind = document_kind(bytes); !kind.empty()) {
    throw InputError("{}: this is {}, not text; save it as CSV or as plain text", name, kind);
  }
  Encoding found = encoding_of(bytes, unmarked);
  const bool names_byte_order = unmarked.ends_with('E') || unmarked.ends_with('e');  // LE or BE
  if (found.mark_bytes == 0 && !names_byte_order &&
      is_mostly_controls(bytes.substr(0, telling_bytes))) {
    throw InputError("{}: this may be UTF-16 or UTF-32 with no byte-order mark; {}", name, advice);
  }
  return found;
}

Utf8Text to_utf8(std::string_view bytes, const std::string& name, const std::string& encoding,
                 std::string_view advice) {
  const Encoding found = encoding_of_text(bytes, name, encoding, advice);
  bytes.remove_prefix(found.mark_bytes);
  if (bytes.empty() || found.is_utf8()) return {bytes, {}};

  const char* from = found.name.c_str();
  std::size_t size = 0;
  const std::size_t stop =
      convert(bytes, from, [&](std::string_view piece) { size += piece.size(); });
  if (stop != std::string_view::npos) {
    throw InputError("{}: byte {}: this is not valid {}; {}", name, found.mark_bytes + stop, from,
                     advice);
  }
  Buffer<char> converted(size);
  char* next = converted.data();
  convert(bytes, from, [&](std::string_view piece) { next = std::ranges::copy(piece, next).out; });
  return {{converted.data(), size}, std::move(converted)};
}

}  // namespace mpilab
