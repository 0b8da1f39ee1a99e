#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace mpilab {

/// A file or a size that cannot be used. The rank that throws it reports it; the status is 1.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// A wrong command line. Every rank sees it, so only rank 0 reports it; the status is 2.
class UsageError : public std::runtime_error {
 public:
  template <class... Args>
  explicit UsageError(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// A piece of a user's file, quoted and made short and printable for a message.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 24;
  std::string shown = "'";
  for (const unsigned char byte : text.substr(0, longest)) {
    const bool printable = byte >= ' ' && byte <= '~';
    shown += printable ? std::string(1, static_cast<char>(byte)) : fmt::format("\\x{:02x}", byte);
  }
  return shown + (text.size() > longest ? "...'" : "'");
}

}  // namespace mpilab
