#include "kernels.hpp"

#include <hwy/contrib/sort/vqsort.h>
#include <hwy/targets.h>

#include "../quicksort.hpp"
#include "merge_from_back.hpp"
#include "vector_merge.hpp"

namespace mpilab {
namespace {

#ifdef __x86_64__
/// Highway 1.0 partitions with an AVX-512 instruction, the compressing store, that AMD's Zen 4 runs
/// so slowly that a plain quicksort wins. Its AVX2 code has no such trouble.
[[gnu::constructor]] void avoid_avx512_on_zen4() {
  __builtin_cpu_init();
  if (__builtin_cpu_is("amdfam19h")) hwy::DisableTargets(HWY_AVX3 | HWY_AVX3_DL);
}
#endif

void vector_quicksort(std::int32_t* values, std::size_t size) {
  if (size > 1) hwy::Sorter()(values, size, hwy::SortAscending());
}

}  // namespace

SortKernels sort_kernels(Kernel kernel) {
  if (kernel == Kernel::textbook) return {quicksort, merge_from_back};
  return {vector_quicksort, vector_merge};
}

}  // namespace mpilab
