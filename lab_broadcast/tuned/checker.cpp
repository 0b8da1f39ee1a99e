#include "checker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace mpilab {
namespace {

void require(bool holds, int round, int rank, const char* fault) {
  if (!holds) throw std::logic_error(fmt::format("round {}: rank {} {}", round, rank, fault));
}

/// Whether the peer of `rank`'s `message` names it back, with the same blocks.
bool is_matched(const std::vector<BroadcastRound>& now, int rank, const BlockMessage& message,
                BlockMessage BroadcastRound::* other_end) {
  if (message.peer == nobody) return true;
  if (message.peer < 0 || message.peer >= std::ssize(now)) return false;
  const BlockMessage& reply = now[message.peer].*other_end;
  return reply.peer == rank && reply.blocks == message.blocks;
}

}  // namespace

std::vector<BroadcastSchedule> all_schedules(const BroadcastAlgorithm& algorithm, int ranks,
                                             int blocks) {
  std::vector<BroadcastSchedule> schedules(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    schedules[rank] = algorithm.schedule(ranks, rank, blocks);
  }
  return schedules;
}

Cost replay_broadcast(const std::vector<BroadcastSchedule>& schedules, std::size_t bytes) {
  const int ranks = static_cast<int>(schedules.size());
  const int blocks = schedules[0].blocks;
  const int rounds = schedules[0].rounds;
  std::vector held(ranks, std::vector<bool>(blocks));
  held[0].flip();
  std::vector<BroadcastRound> now(ranks);
  Cost cost{.rounds = static_cast<std::uint64_t>(rounds)};

  for (int round = 0; round < rounds; ++round) {
    for (int rank = 0; rank < ranks; ++rank) now[rank] = schedules[rank].at(round);

    std::size_t largest = 0;
    for (int rank = 0; rank < ranks; ++rank) {
      const auto& [send, receive] = now[rank];
      require(is_matched(now, rank, send, &BroadcastRound::receive), round, rank,
              "sends what nobody receives");
      require(is_matched(now, rank, receive, &BroadcastRound::send), round, rank,
              "waits for what nobody sends");
      if (send.peer == nobody) continue;
      for (std::size_t block = send.blocks.begin; block < send.blocks.end; ++block) {
        require(block < held[rank].size() && held[rank][block], round, rank,
                "sends a block that it does not hold");
      }
      ++cost.messages;
      largest = std::max(largest, bytes_of(send.blocks, bytes, blocks).size());
    }
    cost.load += largest;

    for (int rank = 0; rank < ranks; ++rank) {
      const BlockMessage& receive = now[rank].receive;
      if (receive.peer == nobody) continue;
      for (std::size_t block = receive.blocks.begin; block < receive.blocks.end; ++block) {
        require(!held[rank][block], round, rank, "receives a block twice");
        held[rank][block] = true;
      }
    }
  }
  for (int rank = 0; rank < ranks; ++rank) {
    require(schedules[rank].rounds == rounds, rounds, rank, "counts other rounds than the root");
    require(!std::ranges::contains(held[rank], false), rounds, rank, "still lacks a block");
  }
  return cost;
}

}  // namespace mpilab
