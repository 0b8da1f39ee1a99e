#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "lab_alltoall/algorithms.hpp"
#include "lab_alltoall/tuned/checker.hpp"
#include "tests/catch.hpp"

using namespace mpilab;

namespace {

/// Replays the exchange, and then measures it.
Traffic traffic_of(const Topology& topology, const std::string& algorithm, std::size_t block) {
  const Plan plan = plan_alltoall(topology, algorithm, block);
  replay_alltoall(plan, topology.nodes(), block);
  return measure_traffic(topology, all_transfers(plan, topology.nodes()));
}

/// The phases of a direct exchange, which must be free of contention.
std::uint64_t phases_of(const Topology& topology, const std::string& algorithm = "phased") {
  const std::uint64_t nodes = topology.nodes();
  const Traffic traffic = traffic_of(topology, algorithm, 1);
  CHECK(traffic.most_on_a_link <= 1);
  CHECK(traffic.most_at_a_port <= 1);
  CHECK(traffic.cost.messages == nodes * (nodes - 1));
  CHECK(traffic.cost.load == traffic.cost.rounds);  // so no phase is empty
  CHECK(traffic.cost.rounds >= alltoall_bound(topology, 1).rounds);
  return traffic.cost.rounds;
}

std::uint64_t mesh_phases(const std::string& sides, const std::string& algorithm = "phased") {
  CAPTURE(sides);
  return phases_of(parse_topology("mesh:" + sides), algorithm);
}

Factor factor_where(int nodes, const std::function<bool(int, int)>& linked) {
  Network network{nodes, std::vector<std::uint8_t>(nodes * nodes), {}};
  for (int a = 0; a < nodes; ++a) {
    for (int b = 0; b < a; ++b) {
      network.links[a * nodes + b] = network.links[b * nodes + a] = linked(a, b);
    }
  }
  return factor_from(network);
}

Factor path(int nodes) {
  return factor_where(nodes, [](int a, int b) { return a == b + 1; });
}

Topology product(const Factor& first, const Factor& second) {
  return {Shape::product, {first.nodes, second.nodes}, {}, {first, second}};
}

}  // namespace

TEST_CASE("a ring meets the bisection bound with messages between neighbours") {
  for (std::uint64_t n = 1; n <= 40; ++n) {
    for (const std::size_t block : {0, 1, 2, 3, 8}) {
      CAPTURE(n, block);
      const Topology ring = parse_topology(fmt::format("ring:{}", n));
      const Traffic traffic = traffic_of(ring, "indirect", block);
      CHECK(traffic.longest_route <= 1);
      CHECK(traffic.most_on_a_link <= 1);
      CHECK(traffic.cost.rounds == n / 2);
      const std::uint64_t uneven_halves = n % 2 == 0 && block % 2 == 1 ? n / 2 : 0;
      CHECK(2 * traffic.cost.load == n * n / 4 * block + uneven_halves);
      if (block % 2 == 0) CHECK(traffic.cost.load == alltoall_bound(ring, block).load);
    }
  }
}

TEST_CASE("a torus meets the bisection bound with messages between neighbours") {
  for (std::uint64_t n = 1; n <= 10; ++n) {
    for (const std::size_t block : {0, 1, 2, 3, 8}) {
      CAPTURE(n, block);
      const Topology torus = parse_topology(fmt::format("torus:{0}x{0}", n));
      const Traffic traffic = traffic_of(torus, "indirect", block);
      CHECK(traffic.longest_route <= 1);
      CHECK(traffic.most_on_a_link <= 1);
      CHECK(traffic.cost.rounds == n / 2 * 2);
      CHECK(traffic.cost.load == n * (n * n / 4) * ((block + 1) / 2));
      if (block % 2 == 0) CHECK(traffic.cost.load == alltoall_bound(torus, block).load);
    }
  }
}

TEST_CASE("a mesh of any sides has no contention, in at most twice the fewest phases") {
  for (std::uint64_t n = 1; n <= 40; ++n) CHECK(mesh_phases(std::to_string(n)) == n * n / 4);
  for (int a = 1; a <= 8; ++a) {
    for (int b = 1; b <= 8; ++b) {
      for (int c = 1; c <= (std::max(a, b) <= 4 ? 4 : 1); ++c) {
        const std::uint64_t longest = std::max({a, b, c});
        const std::uint64_t cut = a * b * c / longest * (longest * longest / 4);
        CHECK(mesh_phases(fmt::format("{}x{}x{}", a, b, c)) <= 2 * cut);
      }
    }
  }
  for (std::uint64_t n = 2; n <= 9; ++n) {
    const std::uint64_t thrice = n % 2 == 0 ? n * n * n + n / 2 : n * n * n - n;
    CHECK(3 * mesh_phases(fmt::format("{0}x{0}", n), "shifts") == thrice);
  }
  CHECK(mesh_phases("3x5") == 20);
  CHECK(mesh_phases("2x3x4") == 29);
}

TEST_CASE("a mesh whose sides are multiples of 4 takes the fewest phases") {
  CHECK(mesh_phases("4x4") == 16);
  CHECK(mesh_phases("4x8") == 64);
  CHECK(mesh_phases("8x8") == 128);
  CHECK(mesh_phases("12x8") == 288);
  CHECK(mesh_phases("16x16") == 1024);
  CHECK(mesh_phases("4x4x4") == 64);
  CHECK(mesh_phases("4x8x4") == 256);
}

TEST_CASE("a product of any two networks has no contention") {
  const std::vector<Factor> factors{
      path(1),
      path(4),
      factor_where(5, [](int a, int b) { return a - b == 1 || a - b == 4; }),  // a cycle
      factor_where(5, [](int, int b) { return b == 0; }),                      // a star
      factor_where(4, [](int, int) { return true; }),
      factor_where(8, [](int a, int b) { return std::set{1, 2, 4}.contains(a ^ b); }),  // a cube
  };
  for (const Factor& first : factors) {
    for (const Factor& second : factors) {
      CHECK(phases_of(product(first, second)) == (first.phases + 1U) * (second.phases + 1U) - 1);
    }
  }
  CHECK(phases_of(product(path(4), path(3))) == 14);
  CHECK(phases_of(product(path(4), path(4))) == 24);
  for (int n = 2; n <= 20; ++n) CHECK(path(n).phases == n * n / 4);
  const auto in_grid = [](int a, int b) { return a - b == 3 || (a - b == 1 && a % 3 != 0); };
  CHECK(phases_of(product(factor_where(9, in_grid), path(3))) <= 62);
}

TEST_CASE("the baselines deliver every block") {
  for (std::uint64_t n = 2; n <= 33; ++n) {
    const Topology ring = parse_topology(fmt::format("ring:{}", n));
    const Traffic pairwise = traffic_of(ring, "pairwise", 3);
    CHECK(pairwise.cost.rounds == n - 1);
    CHECK(pairwise.most_at_a_port == 1);
    const std::uint64_t steps = traffic_of(ring, "bruck", 3).cost.rounds;
    CHECK((1U << steps >= n && 1U << steps < 2 * n));
    CHECK(traffic_of(ring, "at-once", 3).cost.rounds == 1);
  }
}

TEST_CASE("the first side varies fastest and is routed first") {
  const std::vector<Hop> expected{{0, 1, up}, {1, 2, up}, {2, 5, up}};
  CHECK(route(parse_topology("mesh:3x2"), 0, 5) == expected);
}

TEST_CASE("the checker finds contention in the plain shifts of a line") {
  const Plan shifts = [](int rank) {
    return direct_schedule({4, rank, 1}, [](int from, int to) { return (to - from + 4) % 4 - 1; });
  };
  CHECK(measure_traffic(parse_topology("mesh:4"), all_transfers(shifts, 4)).most_on_a_link == 2);
}

TEST_CASE("the checker rejects a faulty exchange") {
  const auto fault_in = [](const std::function<void(Step&)>& change) {
    const Plan plan = [&](int rank) {
      AlltoallSchedule schedule = ring_schedule({5, rank, 2});
      if (rank == 1) change(schedule.steps[0]);
      return schedule;
    };
    return error_from([&] { replay_alltoall(plan, 5, 2); });
  };
  CHECK(fault_in([](Step&) {}) == "nothing was thrown");
  CHECK(contains(fault_in([](Step& step) { step.sends.pop_back(); }), "nobody sends"));
  CHECK(contains(fault_in([](Step& step) { step.receives.pop_back(); }), "nobody receives"));
  CHECK(contains(fault_in([](Step& step) { step.copies.pop_back(); }), "wrong byte"));
  CHECK(contains(fault_in([](Step& step) { step.sends[0].place = 1000; }), "outside its memory"));
  CHECK(contains(fault_in([](Step& step) { step.receives[0].place = step.sends[0].place; }),
                 "over a message in flight"));
}
