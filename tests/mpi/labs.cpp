#include <algorithm>
#include <chrono>
#include <numeric>
#include <random>
#include <thread>

#include "common/ranks.hpp"
#include "common/tuning/scatter_in_rounds.hpp"
#include "lab_a_histogram/tuned/neighbours.hpp"
#include "lab_a_histogram/tuned/tree_links.hpp"
#include "lab_b_wordfreq/combine.hpp"
#include "lab_mergesort/quicksort.hpp"
#include "lab_mergesort/tuned/merge_from_back.hpp"
#include "lab_mergesort/tuned/merge_in_place.hpp"
#include "tests/catch.hpp"

using namespace mpilab;

// Each rank dawdles at random before a wait, so that messages overtake one another.
int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  static std::minstd_rand random(rank_in(MPI_COMM_WORLD) + 1);
  if (random() % 4 == 0) std::this_thread::sleep_for(std::chrono::microseconds(random() % 500));
  return PMPI_Waitall(count, requests, statuses);
}

namespace {

/// Every rank draws the same connected network: a random tree, with some links added.
std::vector<std::uint8_t> random_matrix(int nodes, std::mt19937& random) {
  std::vector<std::uint8_t> matrix(nodes * nodes);
  std::vector<int> order(nodes);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  const auto link = [&](int a, int b) { matrix[a * nodes + b] = matrix[b * nodes + a] = a != b; };
  for (int i = 1; i < nodes; ++i) link(order[i], order[random() % i]);
  for (int extra = random() % (2 * nodes); extra > 0; --extra) {
    link(random() % nodes, random() % nodes);
  }
  return matrix;
}

/// The lowest neighbour that is nearer to the initiator, by repeated relaxation.
int expected_parent(const std::vector<std::uint8_t>& matrix, int nodes, int initiator, int node) {
  std::vector<int> distance(nodes, nodes);
  distance[initiator] = 0;
  for (int round = 0; round < nodes; ++round) {
    for (int cell = 0; cell < nodes * nodes; ++cell) {
      int& to = distance[cell % nodes];
      if (matrix[cell] != 0) to = std::min(to, distance[cell / nodes] + 1);
    }
  }
  for (int other = 0; other < nodes; ++other) {
    if (matrix[node * nodes + other] != 0 && distance[other] < distance[node]) return other;
  }
  return no_parent;
}

bool nothing_is_left_unreceived() {
  MPI_Barrier(MPI_COMM_WORLD);
  int waiting = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &waiting, MPI_STATUS_IGNORE);
  MPI_Barrier(MPI_COMM_WORLD);
  return waiting == 0;
}

}  // namespace

TEST_CASE("every traversal spans the network, and BFS finds the one true tree") {
  const int rank = rank_in(MPI_COMM_WORLD);
  const int ranks = size_of(MPI_COMM_WORLD);
  std::mt19937 random(ranks);
  for (int round = 0; round < 30; ++round) {
    const auto matrix = random_matrix(ranks, random);
    const int initiator = random() % ranks;
    const std::vector<int> neighbours = scatter_neighbours(MPI_COMM_WORLD, matrix);
    for (const auto search : {bfs_tree, echo_tree, tarry_tree}) {
      const TreeNode node = search(MPI_COMM_WORLD, neighbours, rank == initiator);
      if (search == bfs_tree) CHECK(node.parent == expected_parent(matrix, ranks, initiator, rank));

      Histogram own{};
      own[rank] = 1L << 40;
      const Histogram sum = sum_up_tree(MPI_COMM_WORLD, node, own);
      const std::vector<Link> links = collect_links(MPI_COMM_WORLD, node);
      if (rank == initiator) {
        CHECK(std::ranges::count(sum, 1L << 40) == ranks);
        CHECK(static_cast<int>(links.size()) == ranks - 1);
        for (const Link link : links) CHECK(matrix[link.parent * ranks + link.child] == 1);
      }
      CHECK(nothing_is_left_unreceived());
    }
  }
}

TEST_CASE("the reduction and the ring add counts past 32 bits") {
  const long rank = rank_in(MPI_COMM_WORLD);
  const long ranks = size_of(MPI_COMM_WORLD);
  for (const auto sum : {sum_by_reduce, sum_round_ring}) {
    const long total = sum(MPI_COMM_WORLD, (rank + 1) << 33);
    if (rank == master) CHECK(total == ranks * (ranks + 1) / 2 << 33);
    CHECK(nothing_is_left_unreceived());
  }
}

TEST_CASE("each byte reaches one rank, in rounds of uneven parts") {
  const std::size_t ranks = size_of(MPI_COMM_WORLD);
  for (const std::size_t total : {0, 3, 100, 256}) {
    std::vector<std::uint8_t> bytes(total);
    std::iota(bytes.begin(), bytes.end(), 0);
    const auto cut = [&](std::size_t count) {
      std::vector<Range> parts = even_parts(total, count);
      if (count > 2) parts[1].end = parts[2].begin = parts[2].end;  // as a long word would
      return parts;
    };
    std::vector<int> seen(total);
    std::size_t rounds = 0;
    Stopwatch stopwatch(true);
    ScatterInRounds(MPI_COMM_WORLD, cut, 5).run(bytes.data(), stopwatch, [&](auto part) {
      ++rounds;
      for (const std::uint8_t byte : part) ++seen[byte];
    });
    std::vector<int> all(total);
    MPI_Allreduce(seen.data(), all.data(), int(total), MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK(all == std::vector<int>(total, 1));
    CHECK(rounds == std::max<std::size_t>(1, total / (5 * ranks)));
    CHECK(stopwatch.phases().size() == 2);
  }
}

TEST_CASE("values are scattered and merged, also when they need several calls") {
  const bool is_master = rank_in(MPI_COMM_WORLD) == master;
  for (const std::size_t max_bytes : {max_bytes_per_call, std::size_t{40}}) {
    for (const std::size_t total : {0, 1, 4, 7, 64, 301}) {
      std::mt19937 random(total);
      std::vector<std::int32_t> all(total);
      for (auto& value : all) value = static_cast<std::int32_t>(random());

      const auto parts = even_parts(total, size_of(MPI_COMM_WORLD));
      const Layout layout =
          scatter_layout(MPI_COMM_WORLD, is_master ? parts : std::vector<Range>{});
      const MergeRoom room = room_to_merge(MPI_COMM_WORLD, layout.total);
      std::vector<std::int32_t> run = is_master ? all : std::vector<std::int32_t>(room.run);
      std::vector<std::int32_t> incoming(room.incoming);
      scatter_items(MPI_COMM_WORLD, layout, run.data(), run.data(), MPI_INT32_T, max_bytes);
      CHECK(
          std::equal(all.begin() + layout.mine.begin, all.begin() + layout.mine.end, run.begin()));

      quicksort(run.data(), layout.mine.size());
      merge_up_tree(MPI_COMM_WORLD, total, run.data(), incoming.data(), merge_from_back, max_bytes);
      std::ranges::sort(all);
      if (is_master) CHECK(run == all);
    }
  }
}
