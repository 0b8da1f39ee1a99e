// The schedules of step.hpp, in the form that lets a program choose among them while it runs.

#include "schedule.hpp"

#include "step.hpp"

namespace mpilab {
namespace {

BroadcastRound messages_of(const BroadcastStep& step, int blocks) {
  BroadcastRound mine;
  if (step.to != nobody) mine.send = one_block(step.to, step.send, blocks);
  if (step.from != nobody) mine.receive = one_block(step.from, step.receive, blocks);
  return mine;
}

}  // namespace

BroadcastSchedule binomial_schedule(int ranks, int rank, int blocks) {
  const auto at = [=](int round) {
    return messages_of(binomial_step(ranks, rank, blocks, round), blocks);
  };
  return {blocks, binomial_rounds(ranks, blocks), at};
}

BroadcastSchedule chain_schedule(int ranks, int rank, int blocks) {
  const auto at = [=](int round) {
    return messages_of(chain_step(ranks, rank, blocks, round), blocks);
  };
  return {blocks, chain_rounds(ranks, blocks), at};
}

BroadcastSchedule optimal_schedule(int ranks, int rank, int blocks) {
  const auto at = [cycle = optimal_cycle(ranks, rank), blocks](int round) {
    return messages_of(step_from_cycle(cycle, blocks, round), blocks);
  };
  return {blocks, optimal_rounds(ranks, blocks), at};
}

}  // namespace mpilab
