#pragma once

#include <cstdint>
#include <string>

#include "common/tuning/kernel.hpp"

namespace mpilab {

struct SortOptions {
  std::int64_t count = -1;  // negative if the input file decides
  std::int64_t seed = 1;    // as for a program that never calls srand
  std::string input;
  std::string output;
  std::string timings;
  std::string algorithm = "tree";
  bool quiet = false;
  Kernel kernel = Kernel::fast;
};

SortOptions parse_sort_options(int argc, char** argv);

}  // namespace mpilab
