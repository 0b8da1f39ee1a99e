#pragma once

#include <cstdint>
#include <string>

#include "../plan.hpp"

namespace mpilab {

struct BroadcastLabOptions {
  std::string name = "optimal";
  const BroadcastAlgorithm* algorithm = nullptr;  // none for the library's
  std::int64_t bytes = 1 << 20;
  std::int64_t blocks = 0;
  std::int64_t root = 0;
  std::int64_t ranks = 0;
  bool schedule_only = false;
  CostModel model;
  std::string timings;
};

BroadcastLabOptions parse_broadcast_options(int ranks, int argc, char** argv);

}  // namespace mpilab
