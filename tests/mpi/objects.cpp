#include "common/objects.hpp"

#include <algorithm>
#include <cereal/types/map.hpp>
#include <cereal/types/memory.hpp>

#include "tests/catch.hpp"

using namespace mpilab;

namespace {

const MPI_Comm world = MPI_COMM_WORLD;

struct Model {
  std::string name;
  std::map<int, std::vector<double>> weights;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, weights);
  }
  bool operator==(const Model&) const = default;
};

/// Rank 1's is empty, and rank 2's takes several pieces of a chain.
Model model_of(int rank) {
  if (rank == 1) return {};
  return {std::to_string(rank), {{rank, std::vector(rank == 2 ? 70'000 : 3, rank + 0.5)}}};
}

struct Nothing {
  template <class Archive>
  void serialize(Archive&) {}
};

struct Fragile {
  bool breaks = false;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(breaks);
    if (breaks) throw std::runtime_error("it broke");
  }
};

}  // namespace

TEST_CASE("objects are broadcast and gathered from every root") {
  const int rank = rank_in(world);
  const ObjectCollectives objects(world);
  std::vector<Model> all(size_of(world));
  for (int other = 0; other < size_of(world); ++other) all[other] = model_of(other);

  for (int root = 0; root < size_of(world); ++root) {
    CHECK(objects.gather({"test", "gather"}, all[rank], root) ==
          (rank == root ? all : std::vector<Model>{}));
    for (const Routing routing : {Routing::spanning_tree, Routing::chain}) {
      Model model = all[rank];
      objects.broadcast({"test", "broadcast"}, model, root, routing);
      CHECK(model == all[root]);
      CHECK(objects.allgather({"test", "allgather"}, all[rank], root, routing) == all);
    }
  }
}

TEST_CASE("an object may have no bytes, or be one that cannot be copied") {
  const ObjectCollectives objects(world);
  Nothing nothing;
  objects.broadcast({"", ""}, nothing, master, Routing::chain);
  CHECK(std::ssize(objects.allgather({"", ""}, nothing)) == size_of(world));
  const auto pointers = objects.allgather({"test", "own"}, std::make_unique<int>(rank_in(world)));
  CHECK(*pointers.back() == size_of(world) - 1);
}

TEST_CASE("ranks that disagree all get the same error, and can carry on") {
  if (size_of(world) == 1) return;
  const ObjectCollectives objects(world);
  const bool odd_one = rank_in(world) == size_of(world) - 1;
  int value = rank_in(world);
  const auto broadcast = [&](Label label, int root, Routing routing) {
    return error_from([&] {
      odd_one ? objects.broadcast(label, value, root, routing)
              : objects.broadcast({"c", "o"}, value);
    });
  };
  const auto tree = Routing::spanning_tree;
  CHECK(broadcast({"d", "o"}, 0, tree) ==
        R"(the ranks disagree: rank 0 calls broadcast "o" in "c" with root 0, but rank )" +
            std::to_string(size_of(world) - 1) + R"( calls broadcast "o" in "d" with root 0)");
  CHECK(contains(broadcast({"c", "other"}, 0, tree), "\"other\""));
  CHECK(contains(broadcast({"co", ""}, 0, tree), "disagree"));
  CHECK(contains(broadcast({"c", "o"}, 1, tree), "root 1"));
  CHECK(contains(broadcast({"c", "o"}, -1, tree), "root -1"));
  CHECK(contains(broadcast({"c", "o"}, 0, Routing::chain), "by chain"));
  CHECK(contains(error_from([&] {
                   odd_one ? objects.gather({"c", "o"}, 1) : objects.allgather({"c", "o"}, 1);
                 }),
                 "calls gather"));
  CHECK(contains(error_from([&] {
                   if (odd_one) objects.gather({"c", "o"}, 1.0);
                   objects.gather({"c", "o"}, 1);
                 }),
                 "another type"));
  objects.broadcast({"c", "o"}, value);
  CHECK(value == 0);
}

TEST_CASE("a missing root, or an object that fails on one rank, is an error on all") {
  const ObjectCollectives objects(world);
  const int last = size_of(world) - 1;
  CHECK(contains(error_from([&] { objects.gather({"c", "o"}, 1, last + 1); }), "root must be"));
  CHECK(contains(error_from([&] { objects.gather({"c", "o"}, Fragile{rank_in(world) == last}); }),
                 "failed on rank " + std::to_string(last) + ": it broke"));
}

TEST_CASE("the caller's receives never meet the collectives' messages") {
  int mine = -1;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&mine, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, world, &request);
  CHECK(ObjectCollectives(world).allgather({"c", "o"}, 7) == std::vector(size_of(world), 7));
  const int rank = rank_in(world);
  MPI_Send(&rank, 1, MPI_INT, rank, 0, world);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(mine == rank);
}

TEST_CASE("bytes arrive whole when they need several calls") {
  const int last = size_of(world) - 1;
  const transport::Call call{"test", {}, last, Routing::spanning_tree, ""};
  const auto text_of = [](int rank) { return std::string(rank, '-') + "more than one piece"; };
  std::string bytes = text_of(rank_in(world));
  const auto all = transport::gather(world, call, bytes, 4);
  for (int rank = 0; rank < std::ssize(all); ++rank) CHECK(all[rank] == text_of(rank));
  transport::broadcast(world, call, bytes, 4);
  CHECK(bytes == text_of(last));
}

TEST_CASE("the spanning tree halves the range of ranks") {
  CHECK(transport::spanning_tree_relay(5, 2, 2).children == std::vector{4, 0});
  CHECK(transport::spanning_tree_relay(5, 4, 2).children == std::vector{3});
  CHECK(transport::spanning_tree_relay(5, 1, 2).parent == 0);
}

// It needs many GB and some minutes: mpiexec -n 2 build/tests/mpi_objects '[huge]'
TEST_CASE("objects past 2 GiB", "[.huge]") {
  constexpr std::size_t size = (std::size_t{1} << 31) + 12345;
  const auto is_whole = [](const std::string& text) {
    return text.size() == size && text.find_first_not_of('x') == size - 1 && text.back() == '!';
  };
  const ObjectCollectives objects(world);
  const int last = size_of(world) - 1;
  std::string text;
  if (rank_in(world) == last) text.assign(size, 'x').back() = '!';
  SECTION("allgather") {
    CHECK(is_whole(objects.allgather({"huge", "text"}, text, master, Routing::chain)[last]));
  }
  SECTION("broadcast") {
    objects.broadcast({"huge", "text"}, text, last);
    CHECK(is_whole(text));
  }
}
