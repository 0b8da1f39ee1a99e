#include "common/command/command_line.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>

#include "common/command/errors.hpp"

namespace mpilab {
namespace {

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string without_brackets(const std::string& name) {
  return name.starts_with('[') ? name.substr(1, name.size() - 2) : name;
}

/// `store` returns false for a value that is not `expected`.
void add(CLI::App& app, const std::string& name, const std::string& placeholder,
         const std::string& help, const std::string& expected,
         const std::function<bool(const std::string&)>& store) {
  const std::string bare = without_brackets(name);
  const auto callback = [=](const CLI::results_t& values) {
    if (!store(values.back())) {
      throw UsageError("{} must be {}, not '{}'", bare, expected, values.back());
    }
    return true;
  };
  app.add_option(bare, callback, help)
      ->type_name(placeholder)
      ->required(!name.starts_with('-') && name == bare);
}

}  // namespace

std::optional<std::int64_t> parse_integer(std::string_view text) {
  return parse_number<std::int64_t>(text);
}

CommandLine::CommandLine(const std::string& program, const std::string& description)
    : app_(std::make_unique<CLI::App>(description, program)) {}

CommandLine::~CommandLine() = default;

void CommandLine::flag(const std::string& name, bool& value, const std::string& help) {
  app_->add_flag(name, value, help);
}

void CommandLine::text(const std::string& name, const std::string& placeholder, std::string& value,
                       const std::string& help) {
  add(*app_, name, placeholder, help, "some text", [&value](const std::string& given) {
    value = given;
    return !given.empty();
  });
}

void CommandLine::choice(const std::string& name, std::string& value,
                         const std::vector<std::string>& choices, const std::string& help) {
  const std::string list = fmt::format("{}", fmt::join(choices, "|"));
  add(*app_, name, list, help, "one of " + list, [&value, choices](const std::string& given) {
    value = given;
    return std::ranges::contains(choices, given);
  });
}

void CommandLine::integer(const std::string& name, std::int64_t& value, std::int64_t least,
                          std::int64_t most, const std::string& help) {
  const std::string expected = fmt::format("a whole number from {} to {}", least, most);
  add(*app_, name, "INT", help, expected, [&value, least, most](const std::string& given) {
    const auto number = parse_integer(given);
    value = number.value_or(value);
    return number && value >= least && value <= most;
  });
}

void CommandLine::positive_number(const std::string& name, double& value, const std::string& help) {
  add(*app_, name, "NUMBER", help, "a number above 0", [&value](const std::string& given) {
    value = parse_number<double>(given).value_or(0);
    return value > 0 && std::isfinite(value);
  });
}

void CommandLine::parse(int argc, const char* const* argv) {
  try {
    app_->parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    throw HelpRequested{app_->help()};
  } catch (const CLI::ParseError& error) {
    throw UsageError("{} (see {} --help)", error.what(), app_->get_name());
  }
}

bool CommandLine::given(const std::string& name) const {
  return app_->count(without_brackets(name)) > 0;
}

}  // namespace mpilab
