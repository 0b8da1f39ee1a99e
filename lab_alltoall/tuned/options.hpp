#pragma once

#include <cstdint>
#include <string>

#include "plan.hpp"

namespace mpilab {

struct AlltoallOptions {
  std::string topology_name;
  Topology topology;
  std::string algorithm;
  std::int64_t bytes = 4096;
  bool schedule_only = false;
  CostModel model;
  std::string timings;

  bool uses_library() const { return algorithm == "mpi"; }
  Plan plan() const { return plan_alltoall(topology, algorithm, bytes); }
};

/// It does not read the files of a product.
AlltoallOptions parse_alltoall_options(int argc, char** argv);

}  // namespace mpilab
