#pragma once

#include <cstddef>
#include <cstdint>

namespace mpilab {

/// The vector twin of merge_from_back.
void vector_merge(std::int32_t* run, std::size_t run_size, const std::int32_t* incoming,
                  std::size_t incoming_size);

}  // namespace mpilab
