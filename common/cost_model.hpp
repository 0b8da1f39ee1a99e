#pragma once

#include <cstdint>

namespace mpilab {

/// What a schedule costs, or the least that any could.
struct Cost {
  std::uint64_t rounds = 0;
  std::uint64_t messages = 0;
  std::uint64_t load = 0;  // the bytes on each round's busiest link, summed over the rounds
};

/// A message of m bytes takes alpha + beta m seconds.
struct CostModel {
  double alpha = 10e-6;
  double beta = 1e-9;

  double seconds(const Cost& cost) const {
    return alpha * static_cast<double>(cost.rounds) + beta * static_cast<double>(cost.load);
  }
};

}  // namespace mpilab
