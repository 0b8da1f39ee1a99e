#include <cmath>

#include "lab_broadcast/tuned/checker.hpp"
#include "tests/catch.hpp"

using namespace mpilab;

namespace {

constexpr std::size_t mebibyte = 1 << 20;

Cost cost_of(std::string_view name, int ranks, int blocks, std::size_t bytes = mebibyte) {
  return replay_broadcast(all_schedules(broadcast_algorithm(name), ranks, blocks), bytes);
}

int doublings_to_reach(int ranks) { return static_cast<int>(std::ceil(std::log2(ranks))); }

/// The checker's verdict on a chain of three ranks and two blocks, once `change` has been made.
std::string fault_in(const std::function<void(int rank, int round, BroadcastRound&)>& change) {
  auto schedules = all_schedules(broadcast_algorithm("chain"), 3, 2);
  for (int rank = 0; rank < 3; ++rank) {
    schedules[rank].at = [=, at = schedules[rank].at](int round) {
      BroadcastRound mine = at(round);
      change(rank, round, mine);
      return mine;
    };
  }
  return error_from([&] { replay_broadcast(schedules, 2); });
}

}  // namespace

TEST_CASE("the optimal broadcast takes ceil(log2 p) - 1 + N rounds") {
  std::vector<int> sizes{511, 513, 1000, 1023, 1024, 1025, 1026};
  for (int ranks = 2; ranks <= 300; ++ranks) sizes.push_back(ranks);
  for (const int ranks : sizes) {
    // These start in every slot of a cycle, and the last fills two cycles.
    const int q = doublings_to_reach(ranks);
    for (int i = 1; i <= q + 1; ++i) {
      const std::uint64_t blocks = i <= q ? i : 2 * q + 1;
      CAPTURE(ranks, blocks);
      const Cost cost = cost_of("optimal", ranks, blocks);
      REQUIRE(cost.rounds == q - 1 + blocks);
      REQUIRE(cost.messages == (ranks - 1) * blocks);
    }
  }
}

TEST_CASE("every baseline delivers every block once") {
  for (int ranks = 2; ranks <= 300; ++ranks) {
    const std::uint64_t q = doublings_to_reach(ranks);
    for (const std::uint64_t blocks : {1, 5}) {
      CAPTURE(ranks, blocks);
      REQUIRE(cost_of("binomial", ranks, blocks).rounds == q * blocks);
      REQUIRE(cost_of("chain", ranks, blocks).rounds == blocks + ranks - 2);
      REQUIRE(cost_of("binary-tree", ranks, blocks).rounds <= 2 * (blocks + q - 1));
    }
    for (const int blocks : {ranks, ranks < 40 ? 2 * ranks + 1 : 3}) {
      REQUIRE(cost_of("scatter-allgather", ranks, blocks).rounds == q + ranks - 1);
    }
  }
}

TEST_CASE("one rank has nothing to do") {
  for (const auto& algorithm : broadcast_algorithms) {
    CHECK(cost_of(algorithm.name, 1, 3).rounds == 0);
    CHECK(best_blocks(algorithm, 1, mebibyte, {}) == 1);
  }
}

TEST_CASE("the best block count is the one that a search finds") {
  const CostModel model{1000, 1};
  const auto& optimal = broadcast_algorithm("optimal");
  CHECK(best_blocks(optimal, 8, 1000, model) == 1);
  CHECK(best_blocks(optimal, 8, mebibyte, model) == 46);
  CHECK(best_blocks(optimal, 9, mebibyte, model) == 56);
  CHECK(best_blocks(optimal, 1024, mebibyte, model) == 97);
  CHECK(best_blocks(optimal, 8, 3, {1e-9, 1}) == 3);
  CHECK(best_blocks(optimal, 8, 0, model) == 1);
  CHECK(std::abs(least_broadcast_seconds(1024, mebibyte, model) - 1251866.3) < 0.1);

  constexpr double bytes = 50'000;
  for (const auto& algorithm : broadcast_algorithms) {
    if (!algorithm.pipelined) continue;
    for (const int ranks : {2, 3, 8, 21}) {
      const auto seconds = [&](int blocks) {
        return cost_of(algorithm.name, ranks, blocks).rounds * (1000 + bytes / blocks);
      };
      const double chosen = seconds(best_blocks(algorithm, ranks, bytes, model));
      CAPTURE(algorithm.name, ranks);
      for (int blocks = 1; blocks <= 50; ++blocks) REQUIRE(chosen <= seconds(blocks) + 1e-6);
    }
  }
}

TEST_CASE("the checker rejects a faulty broadcast") {
  CHECK(fault_in([](int, int, BroadcastRound&) {}) == "nothing was thrown");
  CHECK(contains(fault_in([](int, int, BroadcastRound& mine) { mine.receive = {}; }),
                 "round 0: rank 0 sends what nobody receives"));
  CHECK(contains(fault_in([](int, int, BroadcastRound& mine) { mine.send = {}; }),
                 "round 0: rank 1 waits for what nobody sends"));
  CHECK(contains(fault_in([](int, int round, BroadcastRound& mine) {
                   if (round == 0) mine = {};
                 }),
                 "round 1: rank 1 sends a block that it does not hold"));
  CHECK(contains(fault_in([](int, int round, BroadcastRound& mine) {
                   if (round == 2) mine = {};
                 }),
                 "rank 2 still lacks a block"));
  CHECK(contains(fault_in([](int, int, BroadcastRound& mine) {
                   mine.send.blocks = mine.receive.blocks = {0, 1};
                 }),
                 "round 1: rank 1 receives a block twice"));
}
