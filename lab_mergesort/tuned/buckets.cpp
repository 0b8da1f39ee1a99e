// MPI_Alltoallv and MPI_Gatherv count in int. Past 1 GiB of values, sends and receives of at most
// that size take their place. They also do among many ranks, where MPI_Alltoallv may start all P^2
// messages at once, even the empty ones: at 1024 ranks that is too much for the simulator.
//
// No deadlock: a rank posts a step's receives and its sends before it waits for any.

#include "buckets.hpp"

#include <algorithm>

#include "../sample_sort.hpp"
#include "common/ranks.hpp"

namespace mpilab {
namespace {

constexpr int tag = 0;
constexpr int most_ranks_for_alltoallv = 64;

/// Blocks of these sizes, one after another.
template <class Size>
std::vector<Range> laid_out(const std::vector<Size>& sizes) {
  std::vector<Range> blocks;
  for (std::size_t begin = 0; const Size size : sizes) {
    blocks.push_back({begin, begin + size});
    begin += size;
  }
  return blocks;
}

/// Sends and receives of any length, which all run until wait().
struct Transfers {
  MPI_Comm comm;
  std::size_t longest;
  std::vector<MPI_Request> requests = {};

  void receive(std::int32_t* values, Range block, int source) {
    if (block.size() == 0) return;
    for (const Range piece : pieces(block.size(), longest)) {
      MPI_Irecv(values + block.begin + piece.begin, static_cast<int>(piece.size()), MPI_INT32_T,
                source, tag, comm, &requests.emplace_back());
    }
  }

  void send(const std::int32_t* values, Range block, int dest) {
    if (block.size() == 0) return;
    for (const Range piece : pieces(block.size(), longest)) {
      MPI_Isend(values + block.begin + piece.begin, static_cast<int>(piece.size()), MPI_INT32_T,
                dest, tag, comm, &requests.emplace_back());
    }
  }

  void wait() {
    if (requests.empty()) return;
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    requests.clear();
  }
};

}  // namespace

std::size_t room_for_bucket(std::size_t total, int ranks) {
  // A bucket has an even share of the samples, rounded up. Each stands for `spacing` values, and
  // each rank can add fewer than `spacing` more, which lie after its last sample in the bucket.
  const std::size_t longest = even_part(total, ranks, 0).size();
  return std::min(total, longest + (ranks + 1) * (sample_spacing(longest, ranks) - 1));
}

std::vector<Range> fill_bucket(MPI_Comm comm, std::size_t total, const std::int32_t* run,
                               const std::vector<std::size_t>& leaving, std::int32_t* bucket,
                               std::size_t max_bytes) {
  Transfers transfers{comm, max_bytes / sizeof(std::int32_t)};
  if (total <= transfers.longest && size_of(comm) <= most_ranks_for_alltoallv) {
    return laid_out(exchange_values(comm, run, {leaving.begin(), leaving.end()}, bucket));
  }
  const int rank = rank_in(comm);
  const int ranks = size_of(comm);
  std::vector<std::size_t> arriving(ranks);
  MPI_Alltoall(leaving.data(), 1, MPI_UINT64_T, arriving.data(), 1, MPI_UINT64_T, comm);

  const std::vector<Range> parts = laid_out(leaving);
  std::vector<Range> runs = laid_out(arriving);
  std::copy_n(run + parts[rank].begin, leaving[rank], bucket + runs[rank].begin);
  for (int step = 1; step < ranks; ++step) {
    const int source = (rank - step + ranks) % ranks;
    const int dest = (rank + step) % ranks;
    transfers.receive(bucket, runs[source], source);
    transfers.send(run, parts[dest], dest);
    transfers.wait();
  }
  return runs;
}

std::span<const std::int32_t> merge_runs(std::int32_t* bucket, std::vector<Range> runs,
                                         std::int32_t* spare, Merge merge) {
  for (std::size_t step = 1; step < runs.size(); step *= 2) {
    for (std::size_t i = 0; i + step < runs.size(); i += 2 * step) {
      const Range next = runs[i + step];
      std::copy_n(bucket + next.begin, next.size(), spare);
      merge(bucket + runs[i].begin, runs[i].size(), spare, next.size());
      runs[i].end = next.end;
    }
  }
  return {bucket, runs.front().size()};
}

void collect_buckets(MPI_Comm comm, std::size_t total, std::span<const std::int32_t> bucket,
                     std::int32_t* all, std::size_t max_bytes) {
  Transfers transfers{comm, max_bytes / sizeof(std::int32_t)};
  const std::size_t size = bucket.size();
  if (total <= transfers.longest) {
    gather_buckets(comm, bucket.data(), static_cast<int>(size), all);
    return;
  }
  std::vector<std::size_t> sizes(size_of(comm));
  MPI_Gather(&size, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, master, comm);

  if (rank_in(comm) == master) {
    const std::vector<Range> places = laid_out(sizes);
    for (int source = 1; source < size_of(comm); ++source) {
      transfers.receive(all, places[source], source);
    }
    std::ranges::copy(bucket, all);
  } else {
    transfers.send(bucket.data(), {0, size}, master);
  }
  transfers.wait();
}

}  // namespace mpilab
