#pragma once

#include <string>

#include "common/command/command_line.hpp"

namespace mpilab {

/// Which version of a lab's serial work runs. Both give the same answer.
enum class Kernel { fast, textbook };

/// The --kernel option.
class KernelOption {
 public:
  explicit KernelOption(CommandLine& line) {
    line.choice("--kernel", name_, {"fast", "textbook"}, "Each rank's own work (default: fast)");
  }
  Kernel chosen() const { return name_ == "textbook" ? Kernel::textbook : Kernel::fast; }

 private:
  std::string name_;
};

}  // namespace mpilab
