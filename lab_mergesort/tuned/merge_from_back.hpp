#pragma once

#include <cstddef>
#include <cstdint>

namespace mpilab {

/// Merges the sorted `incoming` into the sorted `run`, which has room for both.
void merge_from_back(std::int32_t* run, std::size_t run_size, const std::int32_t* incoming,
                     std::size_t incoming_size);

}  // namespace mpilab
