#pragma once

#include <string_view>

#include "common/tuning/kernel.hpp"
#include "word_table.hpp"
#include "words.hpp"

namespace mpilab {

/// How often each word occurs in `text`, which is valid UTF-8. If the rule ignores case, the table
/// holds the words folded.
WordTable count_all_words(std::string_view text, WordRule rule, Kernel kernel);

}  // namespace mpilab
