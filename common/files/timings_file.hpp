#pragma once

#include <string>
#include <vector>

namespace mpilab {

struct Phase {
  std::string name;
  double seconds;
};

/// What a lab ran, for the head of its --timings file.
struct Run {
  std::string lab;
  std::string variant;
  int ranks;
};

double total_seconds(const std::vector<Phase>& phases);

/// Writes the JSON that docs/formats.md describes. An empty `path` writes nothing.
void write_timings(const std::string& path, const Run& run, const std::vector<Phase>& phases);

}  // namespace mpilab
