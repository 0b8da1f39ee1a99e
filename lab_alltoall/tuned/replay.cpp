#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <span>
#include <stdexcept>
#include <tuple>

#include "checker.hpp"

namespace mpilab {
namespace {

/// In place of each byte, its number among the bytes of all the inputs.
using Memory = std::vector<std::size_t>;
constexpr std::size_t unset = SIZE_MAX;

struct Turn {
  int rank;
  Step step;
};

void require(bool holds, int rank, const char* fault) {
  if (!holds) throw std::logic_error(fmt::format("rank {} {}", rank, fault));
}

bool overlap(const Message& a, const Message& b) {
  return std::max(a.place, b.place) < std::min(a.place + a.bytes, b.place + b.bytes);
}

void replay_step(const std::vector<Turn>& turns, std::vector<Memory>& memories) {
  const auto at = [&](int rank, std::size_t place, std::size_t bytes) {
    require(place + bytes <= memories[rank].size(), rank, "reaches outside its memory");
    return std::span(memories[rank]).subspan(place, bytes);
  };
  std::map<std::tuple<int, int, Way>, std::span<std::size_t>> in_flight;

  for (const auto& [rank, step] : turns) {
    for (const Copy& copy : step.copies) {
      const auto from = at(rank, copy.from, copy.bytes);
      std::ranges::copy(Memory(from.begin(), from.end()), at(rank, copy.to, copy.bytes).begin());
    }
    for (const Message& send : step.sends) {
      const auto bytes = at(rank, send.place, send.bytes);
      require(in_flight.emplace(std::tuple(rank, send.peer, send.way), bytes).second, rank,
              "sends two messages that look alike");
    }
  }
  for (const auto& [rank, step] : turns) {
    for (const Message& receive : step.receives) {
      const auto clashes = [&](const Message& other) {
        return &other != &receive && overlap(other, receive);
      };
      require(
          std::ranges::none_of(step.sends, clashes) && std::ranges::none_of(step.receives, clashes),
          rank, "receives over a message in flight");
      const auto sent = in_flight.extract({receive.peer, rank, receive.way});
      require(sent && sent.mapped().size() == receive.bytes, rank, "waits for what nobody sends");
      std::ranges::copy(sent.mapped(), at(rank, receive.place, receive.bytes).begin());
    }
  }
  for (const auto& [ends, bytes] : in_flight) {
    require(false, std::get<0>(ends), "sends what nobody receives");
  }
}

}  // namespace

void replay_alltoall(const Plan& plan, int ranks, std::size_t block) {
  const std::size_t area = ranks * block;
  std::vector<Memory> memories(ranks);
  std::map<int, std::vector<Turn>> steps;
  for (int rank = 0; rank < ranks; ++rank) {
    AlltoallSchedule schedule = plan(rank);
    require(schedule.memory >= 2 * area, rank, "has no room for its input and output");
    memories[rank].assign(schedule.memory, unset);
    std::iota(memories[rank].begin(), memories[rank].begin() + area, rank * area);
    for (int previous = -1; Step& step : schedule.steps) {
      require(step.number > previous, rank, "takes its steps out of order");
      previous = step.number;
      steps[previous].push_back({rank, std::move(step)});
    }
  }

  for (const auto& [number, turns] : steps) replay_step(turns, memories);

  for (int rank = 0; rank < ranks; ++rank) {
    for (std::size_t i = 0; i < area; ++i) {
      const std::size_t expected = i / block * area + rank * block + i % block;
      require(memories[rank][area + i] == expected, rank, "ends with a wrong byte");
    }
  }
}

}  // namespace mpilab
