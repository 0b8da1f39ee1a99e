#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace CLI {
class App;
}

namespace mpilab {

/// Thrown by CommandLine::parse for --help.
struct HelpRequested {
  std::string text;
};

/// A decimal integer with nothing round it.
std::optional<std::int64_t> parse_integer(std::string_view text);

/// The labs' arguments. It wraps CLI11, which is slow to compile, so that one file includes that.
/// A name without dashes is positional and required, unless it is in [brackets]. A variable
/// keeps its value when its argument is left out.
class CommandLine {
 public:
  CommandLine(const std::string& program, const std::string& description);
  ~CommandLine();

  void flag(const std::string& name, bool& value, const std::string& help);
  /// `placeholder` is the word that stands for the value in the help, such as FILE.
  void text(const std::string& name, const std::string& placeholder, std::string& value,
            const std::string& help);
  void choice(const std::string& name, std::string& value, const std::vector<std::string>& choices,
              const std::string& help);
  void integer(const std::string& name, std::int64_t& value, std::int64_t least, std::int64_t most,
               const std::string& help);
  void positive_number(const std::string& name, double& value, const std::string& help);

  /// Throws UsageError or HelpRequested.
  void parse(int argc, const char* const* argv);
  bool given(const std::string& name) const;

 private:
  std::unique_ptr<CLI::App> app_;
};

}  // namespace mpilab
