#pragma once

#include "common/files/pgm.hpp"

namespace mpilab {

/// The vector SampleScanner. Its scalar twin is the PGM reader without one.
SamplesRead scan_samples(std::string_view text, std::span<std::uint8_t> samples);

}  // namespace mpilab
