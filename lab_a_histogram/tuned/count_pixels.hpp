#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "common/tuning/kernel.hpp"

namespace mpilab {

/// How many pixels have each grey level.
std::array<std::uint64_t, 256> count_pixels(std::span<const std::uint8_t> pixels, Kernel kernel);

}  // namespace mpilab
