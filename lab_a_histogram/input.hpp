#pragma once

#include <string>
#include <vector>

namespace mpilab {

std::vector<int> read_pixels(const std::string& path);
std::vector<int> read_matrix(const std::string& path, std::size_t ranks);
void fail(const std::string& cause);

}  // namespace mpilab
