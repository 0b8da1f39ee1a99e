#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "common/tuning/kernel.hpp"
#include "words.hpp"

namespace mpilab {

/// How often `word` stands as a whole word in `text`. Both are valid UTF-8.
std::uint64_t count_word(std::string_view text, std::string_view word, WordRule rule,
                         Kernel kernel);

/// No word of more bytes than this matches `word`, under any rule.
std::size_t longest_match(std::string_view word);

}  // namespace mpilab
