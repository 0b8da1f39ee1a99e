// Merges a block of two vectors at a time. One block is always held back. Each step loads the next
// from the run whose last value is larger, merges the two with a bitonic network, stores the
// larger half and holds back the smaller. No branch depends on the values.

#include "vector_merge.hpp"

#include <algorithm>

#include "common/tuning/prefetch.hpp"
#include "merge_from_back.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vector_merge.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace mpilab::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t most_lanes = 8;
using Values = hn::CappedTag<std::int32_t, most_lanes>;

/// Sorts a vector that first rises and then falls, or the reverse.
HWY_INLINE hn::Vec<Values> sort_bitonic(hn::Vec<Values> v) {
#if HWY_TARGET != HWY_SCALAR
  const Values d;
  if (hn::Lanes(d) == most_lanes) {
    const auto four_away = hn::SwapAdjacentBlocks(v);
    v = hn::OddEvenBlocks(hn::Max(v, four_away), hn::Min(v, four_away));
  }
  const hn::Repartition<std::int64_t, Values> pairs;
  const auto two_away = hn::Shuffle1032(v);
  v = hn::BitCast(d, hn::OddEven(hn::BitCast(pairs, hn::Max(v, two_away)),
                                 hn::BitCast(pairs, hn::Min(v, two_away))));
  const auto one_away = hn::Shuffle2301(v);
  v = hn::OddEven(hn::Max(v, one_away), hn::Min(v, one_away));
#endif
  return v;
}

void merge_vectors(std::int32_t* run, std::size_t run_size, const std::int32_t* incoming,
                   std::size_t incoming_size) {
  const Values d;
  const std::size_t lanes = hn::Lanes(d);
  const std::size_t block = 2 * lanes;
  if (incoming_size < block) return merge_from_back(run, run_size, incoming, incoming_size);

  incoming_size -= block;
  auto held_low = hn::LoadU(d, incoming + incoming_size);
  auto held_high = hn::LoadU(d, incoming + incoming_size + lanes);
  while (run_size >= block && incoming_size >= block) {
    const std::size_t from_run = run[run_size - 1] > incoming[incoming_size - 1] ? 1 : 0;
    run_size -= from_run * block;
    incoming_size -= (1 - from_run) * block;
    const std::int32_t* const sources[] = {incoming + incoming_size, run + run_size};
    prefetch_behind(sources[from_run]);
    const auto next_high = hn::Reverse(d, hn::LoadU(d, sources[from_run] + lanes));
    const auto next_low = hn::Reverse(d, hn::LoadU(d, sources[from_run]));

    std::int32_t* const out = run + run_size + incoming_size + block;
    prefetch_behind(out);
    const auto large_first = hn::Max(held_low, next_high);
    const auto large_second = hn::Max(held_high, next_low);
    hn::StoreU(sort_bitonic(hn::Min(large_first, large_second)), d, out);
    hn::StoreU(sort_bitonic(hn::Max(large_first, large_second)), d, out + lanes);
    const auto small_first = hn::Min(held_low, next_high);
    const auto small_second = hn::Min(held_high, next_low);
    held_low = sort_bitonic(hn::Min(small_first, small_second));
    held_high = sort_bitonic(hn::Max(small_first, small_second));
  }

  // One run has less than a block left. That joins the values held back, and the other follows.
  std::int32_t rest[4 * most_lanes];
  hn::StoreU(held_low, d, rest);
  hn::StoreU(held_high, d, rest + lanes);
  if (incoming_size < block) {
    merge_from_back(rest, block, incoming, incoming_size);
    merge_from_back(run, run_size, rest, block + incoming_size);
  } else {
    merge_from_back(rest, block, run, run_size);
    std::merge(rest, rest + block + run_size, incoming, incoming + incoming_size, run);
  }
}

}  // namespace mpilab::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mpilab {

HWY_EXPORT(merge_vectors);

void vector_merge(std::int32_t* run, std::size_t run_size, const std::int32_t* incoming,
                  std::size_t incoming_size) {
  HWY_DYNAMIC_DISPATCH(merge_vectors)(run, run_size, incoming, incoming_size);
}

}  // namespace mpilab
#endif
