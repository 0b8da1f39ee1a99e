// The step that one rank does alone. There is no MPI in this file.
//
//   1. Choose one value, the pivot. A random choice keeps sorted input from being slow.
//   2. Move smaller values to the left, and larger values to the right. Both scans stop at a value
//      that equals the pivot, so that many equal values still split in the middle.
//   3. Sort the two sides in the same way.

#include "quicksort.hpp"

#include <algorithm>
#include <random>

namespace mpilab {

void quicksort(int* values, std::size_t size) {
  // BEGIN SOLUTION 1: Put values[0] to values[size - 1] in order, smallest first, by quicksort.
  if (size < 2) return;
  static std::minstd_rand random;
  std::swap(values[0], values[random() % size]);
  const int pivot = values[0];
  std::size_t low = 0;
  std::size_t high = size - 1;
  while (true) {
    while (values[low] < pivot) ++low;
    while (values[high] > pivot) --high;
    if (low >= high) break;
    std::swap(values[low++], values[high--]);
  }
  const std::size_t left = high + 1;
  quicksort(values, left);
  quicksort(values + left, size - left);
  // END SOLUTION
}

}  // namespace mpilab
