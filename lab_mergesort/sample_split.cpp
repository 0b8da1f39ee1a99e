// The first half of sample sort: the P ranks agree on where one bucket ends and the next begins.
//
//   1. Each rank takes about 8 P evenly spaced samples of its sorted part.
//   2. Rank 0 gathers the samples and sorts them. It broadcasts P - 1 evenly spaced ones, which are
//      called the splitters.
//   3. Each rank finds where the splitters fall in its part.
//
// We compare equal values by their positions. A splitter can then fall among equal values, so the
// buckets stay even when every value is the same.
// The only messages are those inside one gather and one broadcast.
// This cannot deadlock, because every rank makes the same collective calls in the same order.

#include <algorithm>
#include <array>
#include <climits>

#include "sample_sort.hpp"

namespace mpilab {

using Key = std::array<long, 2>;  // This is a value, and its position among all the ranks' values.
constexpr Key no_sample{LONG_MAX, 0};
constexpr std::size_t samples_for_each_bucket = 8;

std::size_t sample_spacing(std::size_t longest, int ranks) {
  return longest / (samples_for_each_bucket * ranks) + 1;
}

std::vector<std::size_t> split_into_buckets(MPI_Comm comm, const int* part, std::size_t size,
                                            std::size_t longest) {
  int rank = 0, ranks = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  const long first_position = rank * longest;
  const auto key_of = [&](const int& value) {
    return Key{value, first_position + (&value - part)};
  };

  const std::size_t spacing = sample_spacing(longest, ranks);
  std::vector<Key> mine(longest / spacing, no_sample);
  for (std::size_t i = spacing - 1; i < size; i += spacing) mine[i / spacing] = key_of(part[i]);

  const int count = 2 * mine.size();
  std::vector<Key> samples(rank == 0 ? mine.size() * ranks : 0);
  MPI_Gather(mine.data(), count, MPI_LONG, samples.data(), count, MPI_LONG, 0, comm);
  samples.erase(std::remove(samples.begin(), samples.end(), no_sample), samples.end());
  std::sort(samples.begin(), samples.end());

  std::vector<Key> splitters(ranks, no_sample);  // Each bucket ends just before its splitter.
  for (int bucket = 0; bucket + 1 < ranks && !samples.empty(); ++bucket) {
    splitters[bucket] = samples[(bucket + 1) * samples.size() / ranks];
  }
  MPI_Bcast(splitters.data(), 2 * ranks, MPI_LONG, 0, comm);

  std::vector<std::size_t> sizes;
  const int* begin = part;
  for (const Key& splitter : splitters) {
    const auto is_before = [&](const int& value) { return key_of(value) < splitter; };
    const int* end = std::partition_point(begin, part + size, is_before);
    sizes.push_back(end - begin);
    begin = end;
  }
  return sizes;
}

}  // namespace mpilab
