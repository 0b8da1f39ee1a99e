// Holds a call's datatype against the C type of its buffer, which wrappers/typed.h passes on.
#include <array>
#include <cstring>

#include "tracer/checks/checks.hpp"

namespace mpilab::tracer::checks {
namespace {

struct Pointee {
  const volatile void* address = nullptr;
  const char* expression = "";
  char family = '-';
  const char* name = "";
  std::int64_t size = 1;
};

/// The buffers of the call that is about to be made.
[[gnu::tls_model("initial-exec")]] thread_local std::array<Pointee, 3> announced;

Fit fit_of_scalar(const Pointee& item, const Run& run, std::uint64_t bytes) {
  const auto family = static_cast<char>(run.type().family);
  const bool is_whole = family == 'i' || family == 'u';
  if (family == 'y' || family == 'k') return Fit::exact;
  if (family == 'z' && item.family == 'f' && run.size == 2 * item.size) return Fit::exact;
  if (run.size == item.size) {
    if (family == item.family || (item.family == 'e' && (is_whole || family == 'c')))
      return Fit::exact;
    return family == 'f' || family == 'z' || item.family == 'f' ? Fit::wrong : Fit::loose;
  }
  // Many programs count their bytes with sizeof, and send them as MPI_CHAR.
  return family == 'c' && bytes % item.size == 0 ? Fit::loose : Fit::wrong;
}

/// One address may be sent on purpose, as for a dynamic window.
bool is_meant_as_address(const Run& run, std::uint64_t bytes) {
  const Family family = run.type().family;
  return run.type().name == "MPI_AINT" ||
         (bytes == sizeof(void*) && (family == Family::byte || run.size == sizeof(void*)) &&
          family != Family::real);
}

/// Whether the bytes that are sent of the first item point into the heap, or into the item.
bool holds_address(const Pointee& item, const Data& data, const Datatype& type) {
  const Word base = word(data.address);
  std::vector<Range> ranges;
  type.add_ranges(ranges, base, std::min<std::int64_t>(data.count, 512));
  for (const Range& range : ranges) {
    const Word end = std::min({range.end, base + item.size, base + 512});
    for (Word at = (range.begin + 7) / 8 * 8; at >= base && at + 8 <= end; at += 8) {
      const Word value = *std::bit_cast<const Word*>(at);
      if (is_allocation(value) ||
          (item.family == 'o' && base < value && value < base + item.size)) {
        return true;
      }
    }
  }
  return false;
}

std::string_view problem_of(const Pointee& item, const Data& data, const Datatype& type) {
  const Run& first = type.signature.front();
  const std::uint64_t bytes = bytes_of(data);
  switch (item.family) {
    case 'v':
      return "container";
    case 'p':
      return is_meant_as_address(first, bytes) ? "" : "pointers";
    case 'o':
    case '-':
      if (holds_address(item, data, type)) return item.family == 'o' ? "owner" : "member";
      return !type.predefined && type.signature.size() > 1 && data.count > 1 &&
                     data.count * type.extent > item.size && type.extent % item.size != 0
                 ? "extent"
                 : "";
    case 'c':  // Allocated bytes may hold anything.
      if (first.size == 1 || !type.predefined || !is_variable(word(data.address))) return "";
      return "loose";
    default:
      constexpr std::array<std::string_view, 3> problems{"", "loose", "wrong"};
      return problems.at(static_cast<std::size_t>(fit_of_scalar(item, first, bytes)));
  }
}

}  // namespace

std::string_view expression_of(const Data& data) {
  const auto* item = std::ranges::find(announced, data.address, &Pointee::address);
  return item == announced.end() ? "" : std::string_view{item->expression}.substr(0, 40);
}

void examine_c_type(const Invocation& call, const Data& data, const Datatype& type) {
  const auto* item = std::ranges::find(announced, data.address, &Pointee::address);
  // A datatype that begins elsewhere describes something else than what the pointer points to.
  if (item == announced.end() || data.address == nullptr || item->size == 0 ||
      type.signature.empty() || type.ranges.empty() || type.ranges.front().begin != 0) {
    return;
  }
  if (const std::string_view problem = problem_of(*item, data, type); !problem.empty()) {
    call.note("c-type", {{"problem", problem},
                         {"buffer", expression_of(data)},
                         {"c_type", item->name},
                         {"c_size", item->size},
                         {"datatype", type.signature.front().type().name},
                         {"size", type.signature.front().size},
                         {"extent", type.extent},
                         {"data", in_words(type.signature, bytes_of(data))}});
  }
}

}  // namespace mpilab::tracer::checks

void mpilab::tracer::host::call_ended() {
  if (checks::announced[0].address != nullptr) checks::announced = {};
}

extern "C" void mpilab_c_type(const volatile void* address, const char* expression, char family,
                              const char* name, unsigned long size) {
  auto& announced = mpilab::tracer::checks::announced;
  if (address == nullptr) return;
  std::shift_right(announced.begin(), announced.end(), 1);
  announced[0] = {address, expression, family, name, static_cast<std::int64_t>(size)};
}
