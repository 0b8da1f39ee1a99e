// The other peer of the sort lab: Highway's sort on one core, in the same kind of memory.
// usage: highway_sort N OUTPUT, or highway_sort --input FILE OUTPUT. It prints the sort's seconds.

#include <fmt/format.h>

#include <chrono>
#include <cstdlib>

#include "lab_mergesort/tuned/kernels.hpp"
#include "lab_mergesort/tuned/number_list.hpp"

int main(int argc, char** argv) {
  using namespace mpilab;
  if (argc != 3 && argc != 4) return 2;
  const auto values = argc == 4 ? read_numbers(argv[2]) : Buffer<std::int32_t>(std::stoul(argv[1]));
  if (argc == 3) {
    for (std::int32_t& value : values.span()) value = std::rand() % 99999 + 1;
  }
  const auto sort = sort_kernels(Kernel::fast).sort;  // on the best target, as in the lab
  const auto start = std::chrono::steady_clock::now();
  sort(values.data(), values.size());
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  fmt::print("time: {:.9f}\n", elapsed.count());
  write_numbers(argv[argc - 1], values.span());
}
