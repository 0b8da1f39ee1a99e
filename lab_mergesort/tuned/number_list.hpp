#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "common/tuning/buffer.hpp"

namespace mpilab {

constexpr std::int64_t max_values = std::int64_t{1} << 40;

/// Throws InputError unless the master has the memory to merge `count` values.
void require_room_to_sort(std::size_t count);

/// Reads a list of 32-bit integers in the forms that docs/formats.md lists. Throws InputError.
Buffer<std::int32_t> parse_numbers(std::string_view bytes, const std::string& name);
Buffer<std::int32_t> read_numbers(const std::string& path);

/// One value a line.
void write_numbers(const std::string& path, std::span<const std::int32_t> values);

/// All on one line of standard output.
void print_numbers(std::span<const std::int32_t> values);

}  // namespace mpilab
