#include "common/files/timings_file.hpp"

#include <nlohmann/json.hpp>

#include "common/files/output_file.hpp"

namespace mpilab {

double total_seconds(const std::vector<Phase>& phases) {
  double total = 0;
  for (const Phase& phase : phases) total += phase.seconds;
  return total;
}

void write_timings(const std::string& path, const Run& run, const std::vector<Phase>& phases) {
  if (path.empty()) return;
  nlohmann::ordered_json timings = {{"version", 1},
                                    {"lab", run.lab},
                                    {"variant", run.variant},
                                    {"ranks", run.ranks},
                                    {"seconds", total_seconds(phases)}};
  for (const Phase& phase : phases) timings["phases"][phase.name] = phase.seconds;
  write_file(path, timings.dump(2) + "\n");
}

}  // namespace mpilab
