#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "common/tuning/kernel.hpp"
#include "common/tuning/read_option.hpp"
#include "words.hpp"

namespace mpilab {

struct WordfreqOptions {
  std::string file;
  std::string word;
  std::optional<std::size_t> top;  // in place of a word
  bool use_ring = false;
  WordRule rule;
  std::string encoding = "UTF-8";
  std::string timings;
  Kernel kernel = Kernel::fast;
  Reading reading = Reading::scatter;
};

WordfreqOptions parse_wordfreq_options(int argc, char** argv);

}  // namespace mpilab
