#include <algorithm>
#include <numeric>
#include <random>

#include "common/mpi/trial.hpp"
#include "lab_alltoall/tuned/execute.hpp"
#include "lab_alltoall/tuned/plan.hpp"
#include "lab_b_wordfreq/tuned/combine_tables.hpp"
#include "lab_broadcast/broadcast.hpp"
#include "lab_broadcast/plan.hpp"
#include "lab_broadcast/tuned/execute.hpp"
#include "lab_mergesort/sample_sort.hpp"
#include "lab_mergesort/tuned/buckets.hpp"
#include "lab_mergesort/tuned/merge_from_back.hpp"
#include "tests/catch.hpp"

using namespace mpilab;

namespace {

const MPI_Comm world = MPI_COMM_WORLD;

std::vector<std::byte> random_bytes(std::size_t size, int seed) {
  std::mt19937 random(seed);
  std::vector<std::byte> bytes(size);
  for (std::byte& byte : bytes) byte = static_cast<std::byte>(random());
  return bytes;
}

void check_sample_sort(std::vector<std::int32_t> all, std::size_t max_bytes) {
  const std::size_t total = all.size();
  const int ranks = size_of(world);
  const Range mine = even_part(total, ranks, rank_in(world));
  std::vector<std::int32_t> run(all.begin() + mine.begin, all.begin() + mine.end);
  std::ranges::sort(run);
  std::vector<std::int32_t> bucket(total);
  std::vector<std::int32_t> result(total);

  const std::size_t longest = even_part(total, ranks, 0).size();
  const auto leaving = split_into_buckets(world, run.data(), run.size(), longest);
  const auto runs = fill_bucket(world, total, run.data(), leaving, bucket.data(), max_bytes);
  const auto sorted = merge_runs(bucket.data(), runs, result.data(), merge_from_back);
  collect_buckets(world, total, sorted, result.data(), max_bytes);

  CHECK(sorted.size() <= room_for_bucket(total, ranks));
  CHECK(room_for_bucket(total, ranks) <= 1.2 * total / ranks + 2);
  std::ranges::sort(all);
  if (rank_in(world) == master) CHECK(result == all);
}

}  // namespace

TEST_CASE("every broadcast works from every root, beside a receive of the caller's") {
  const int rank = rank_in(world);
  const Broadcaster broadcaster(world);
  int own = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&own, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &request);
  for (const auto& algorithm : broadcast_algorithms) {
    for (int root = 0; root < size_of(world); ++root) {
      for (const auto& [bytes, blocks] : {std::pair{0, 0}, {3, 5}, {1001, 7}, {30'000, 0}}) {
        auto data = random_bytes(bytes, rank);
        broadcaster.broadcast(data.data(), bytes, {root, std::string(algorithm.name), blocks});
        CHECK(data == random_bytes(bytes, root));
      }
    }
  }
  MPI_Send(&rank, 1, MPI_INT, rank, 0, world);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(own == rank);
  MPI_Barrier(world);  // or that receive could take a message of the next test

  CHECK(contains(error_from([&] { broadcaster.broadcast(&own, 1, {.root = -1}); }), "root"));
  CHECK(contains(error_from([&] { broadcaster.broadcast(&own, 1, {.blocks = -1}); }), "blocks"));
  CHECK(contains(error_from([&] { broadcaster.broadcast(&own, 1, {.algorithm = "x"}); }),
                 "called x"));
}

TEST_CASE("a block may need several calls") {
  auto data = random_bytes(100, rank_in(world));
  const auto schedule = optimal_schedule(size_of(world), rank_in(world), 3);
  execute_broadcast(world, schedule, 0, data.data(), data.size(), 8);
  CHECK(data == random_bytes(100, 0));
}

TEST_CASE("every all-to-all gives the result of MPI_Alltoall") {
  const int ranks = size_of(world);
  for (const Shape shape : {Shape::ring, Shape::mesh}) {
    const Topology topology{shape, {ranks}, {}, {}};
    for (const std::string& algorithm : algorithms_for(shape)) {
      for (const int block : {1, 6, 2501}) {
        const auto schedule = plan_alltoall(topology, algorithm, block)(rank_in(world));
        auto memory = random_bytes(schedule.memory, rank_in(world));
        std::vector<std::byte> expected(ranks * block);
        MPI_Alltoall(memory.data(), block, MPI_BYTE, expected.data(), block, MPI_BYTE, world);
        execute_alltoall(world, schedule, memory.data(), 1000);
        CHECK(std::equal(expected.begin(), expected.end(), memory.begin() + ranks * block));
      }
    }
  }
}

TEST_CASE("the labs' check notices any one wrong byte") {
  std::vector<std::byte> bytes(21);
  Pattern(3).write(bytes);
  CHECK(Pattern(3).first_mismatch(bytes) == bytes.size());
  CHECK(Pattern(4).first_mismatch(bytes) == 0);
  for (std::size_t wrong = bytes.size(); wrong-- > 0;) {
    bytes[wrong] ^= std::byte{1};
    CHECK(Pattern(3).first_mismatch(bytes) == wrong);
  }
}

TEST_CASE("word tables are added up, also when they need several calls") {
  const int rank = rank_in(world);
  const std::uint64_t ranks = size_of(world);
  const std::string letters = "hgfedcba";
  const auto letter = [&](int i) { return std::string_view(letters).substr(i % 8, 1); };
  const WordTable mine = table_from({{"all", std::uint64_t{1} << 33}, {letter(rank), 1}});
  std::vector<WordCount> entries{{"all", ranks << 33}};
  for (std::uint64_t other = 0; other < ranks; ++other) entries.push_back({letter(other), 1});

  for (const auto sum : {sum_tables_by_reduce, sum_tables_round_ring}) {
    for (const std::size_t max_bytes : {8, 1000}) {
      const WordTable total = sum(world, mine, max_bytes);
      const WordTable none = sum(world, {}, max_bytes);
      if (rank == master) CHECK((total == table_from(entries) && none == WordTable{}));
    }
  }
}

TEST_CASE("sample sort stays balanced, whatever the values") {
  std::mt19937 random(1);
  const std::vector<std::function<std::int32_t(int)>> kinds{
      [&](int) { return static_cast<std::int32_t>(random()); },
      [&](int) { return random() % 10 == 0 ? INT32_MIN : INT32_MAX; },
      [](int) { return 7; },
      [](int i) { return i; },
      [](int i) { return -i; },
  };
  for (const auto& kind : kinds) {
    for (const int total : {0, 1, 4, 67, 1030, 5003}) {
      std::vector<std::int32_t> all(total);
      for (int i = 0; i < total; ++i) all[i] = kind(i);
      CAPTURE(total);
      check_sample_sort(all, total == 67 ? 8 : max_bytes_per_call);
    }
  }
}
