#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <string>

#include "common/command/command_line.hpp"
#include "common/cost_model.hpp"

namespace mpilab {

inline void add_cost_model_options(CommandLine& line, CostModel& model) {
  line.positive_number("--alpha", model.alpha, "Seconds to start a message (default: 10e-6)");
  line.positive_number("--beta", model.beta, "Seconds for each byte (default: 1e-9)");
}

/// Prints each count beside its lower bound. The library's own collective has no known `cost`.
inline void print_costs(const std::optional<Cost>& cost, const CostModel& model, const Cost& bound,
                        double least_seconds) {
  const auto count = [&](std::uint64_t Cost::* member) {
    return cost ? std::to_string((*cost).*member) : "unknown";
  };
  fmt::print("rounds: {} (lower bound {})\n", count(&Cost::rounds), bound.rounds);
  fmt::print("messages: {} (lower bound {})\n", count(&Cost::messages), bound.messages);
  fmt::print("load: {} (lower bound {})\n", count(&Cost::load), bound.load);
  fmt::print("formula: {} (lower bound {:.9f})\n",
             cost ? fmt::format("{:.9f}", model.seconds(*cost)) : "unknown", least_seconds);
}

}  // namespace mpilab
