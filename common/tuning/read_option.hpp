#pragma once

#include <string>

#include "common/command/command_line.hpp"

namespace mpilab {

/// How the input reaches the ranks. Both ways give the same answer.
enum class Reading { scatter, own };

/// The --read option.
class ReadOption {
 public:
  explicit ReadOption(CommandLine& line) {
    line.choice("--read", name_, {"scatter", "own"},
                "Rank 0 reads the file and scatters it (default), or each rank reads its own part");
  }
  Reading chosen() const { return name_ == "own" ? Reading::own : Reading::scatter; }

 private:
  std::string name_;
};

}  // namespace mpilab
