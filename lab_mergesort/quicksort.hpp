#pragma once

#include <cstdlib>

namespace mpilab {

void quicksort(int* values, std::size_t size);

}  // namespace mpilab
