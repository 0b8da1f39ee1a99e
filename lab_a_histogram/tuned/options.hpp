#pragma once

#include <optional>
#include <string>

#include "common/tuning/kernel.hpp"
#include "common/tuning/read_option.hpp"

namespace mpilab {

struct HistogramOptions {
  std::string image;
  std::string matrix;
  std::optional<int> initiator;  // none if the matrix file names it
  std::string output;
  std::string traversal = "bfs";
  std::string tree;
  std::string timings;
  Kernel kernel = Kernel::fast;
  Reading reading = Reading::scatter;
};

HistogramOptions parse_histogram_options(int argc, char** argv);

/// Throws InputError if an output cannot be written, or would replace another of the files.
void check_outputs(const HistogramOptions& options);

}  // namespace mpilab
