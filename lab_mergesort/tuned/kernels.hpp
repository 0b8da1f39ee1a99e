#pragma once

#include <cstddef>
#include <cstdint>

#include "common/tuning/kernel.hpp"

namespace mpilab {

/// Merges the sorted `incoming` into the sorted `run`, which has room for both.
using Merge = void (*)(std::int32_t* run, std::size_t run_size, const std::int32_t* incoming,
                       std::size_t incoming_size);

struct SortKernels {
  void (*sort)(std::int32_t* values, std::size_t size);
  Merge merge;
};

SortKernels sort_kernels(Kernel kernel);

}  // namespace mpilab
