// Asks AddressSanitizer about allocations, and hears of each load and store in a checked program.
//
// Such a program calls __asan_load4_noabort and its kin. Those below are found first. They do the
// sanitizer's own check, and also look whether MPI has the address on loan.
#include <array>
#include <bit>

#include "tracer/checks/checks.hpp"

// From <sanitizer/asan_interface.h> and <sanitizer/allocator_interface.h>, which GCC does not
// install whole. They are null in a program without the sanitizer.
extern "C" {
[[gnu::weak]] void* __asan_region_is_poisoned(void* begin, std::size_t bytes);
[[gnu::weak]] const char* __asan_locate_address(void* address, char* name, std::size_t name_size,
                                                void** region, std::size_t* region_size);
[[gnu::weak]] std::size_t __asan_get_alloc_stack(void* address, void** trace, std::size_t size,
                                                 int* thread);
[[gnu::weak]] std::size_t __asan_get_free_stack(void* address, void** trace, std::size_t size,
                                                int* thread);
[[gnu::weak]] void __asan_get_shadow_mapping(std::size_t* scale, std::size_t* offset);
[[gnu::weak]] void __asan_set_error_report_callback(void (*callback)(const char*));
[[gnu::weak]] void* __asan_get_report_address();
[[gnu::weak]] int __asan_get_report_access_type();
[[gnu::weak]] const char* __asan_get_report_description();
[[gnu::weak]] int __sanitizer_get_ownership(const volatile void* address);
[[gnu::weak]] std::size_t __sanitizer_get_allocated_size(const volatile void* address);
[[gnu::weak]] int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void*,
                                                                              std::size_t),
                                                            void (*on_free)(const volatile void*));
}

namespace mpilab::tracer {
namespace {

constexpr unsigned line_bits = 6;
constexpr std::int64_t most_watched_bytes = std::int64_t{64} << 10U;

/// For each line of 64 bytes, modulo the table's size, how many loans cover it.
std::array<std::uint16_t, 1U << 18U> loans_on_line;
std::size_t shadow_offset = 0;

bool is_sanitized() { return __asan_region_is_poisoned != nullptr; }
void* pointer(Word address) { return std::bit_cast<void*>(address); }

std::uint16_t& loans_at(Word address) {
  return loans_on_line[(static_cast<std::uint64_t>(address) >> line_bits) % loans_on_line.size()];
}

Word first_bad_byte(const Range& range) {
  return word(__asan_region_is_poisoned(pointer(range.begin), range.end - range.begin));
}

/// The variable or allocation at or next to an address.
struct Allocation {
  explicit Allocation(Word address) {
    std::array<char, 48> letters{};
    void* begin = nullptr;
    std::size_t size = 0;
    place = __asan_locate_address(pointer(address), letters.data(), letters.size(), &begin, &size);
    name = letters.data();
    name = name.substr(0, name.find(':'));
    range = {word(begin), word(begin) + word(size)};
    if (place != "heap") return;
    std::array<void*, 16> frames{};
    int thread = 0;
    is_freed = __asan_get_free_stack(pointer(address), frames.data(), frames.size(), &thread) != 0;
    if (!is_freed) __asan_get_alloc_stack(pointer(address), frames.data(), frames.size(), &thread);
    const Module& program = recorder()->log.header().modules.front();
    auto* next = made_at.begin();
    for (const void* frame : frames) {
      const auto site = static_cast<std::uint64_t>(word(frame));
      if (program.begin < site && site < program.end && next != made_at.end()) *next++ = site + 1;
    }
  }

  std::string_view place;  ///< heap, stack or global
  std::string name;
  Range range;
  bool is_freed = false;
  Stack made_at{};  ///< Or freed.
};

void note_bad_access(Word address, bool writes, std::string_view description) {
  constexpr int most_looked_into = 64;
  static int seen = 0;
  if (++seen > most_looked_into) return;
  const Allocation near{address};
  note("bad-access", host::stack(), near.made_at,
       {{"writes", static_cast<int>(writes)},
        {"place", near.place},
        {"name", near.name},
        {"freed", static_cast<int>(near.is_freed)},
        {"twice", static_cast<int>(description == "double-free")},
        {"offset", address - near.range.begin},
        {"size", near.range.end - near.range.begin}});
}

/// What the sanitizer finds within the C library, as in a memcpy of the program's.
void on_report(const char* /*text*/) {
  const std::string_view description = __asan_get_report_description();
  if (!description.contains("overflow") && !description.ends_with("free")) return;
  checks::outside_mpi([&](Recorder& /*self*/) {
    note_bad_access(word(__asan_get_report_address()), __asan_get_report_access_type() != 0,
                    description);
  });
}

void on_free(const volatile void* address) {
  if (process::header_of_this_thread() != nullptr && recorder()->buffers.has_loans() &&
      __sanitizer_get_ownership(address) != 0) {
    checks::freed(const_cast<const void*>(address), __sanitizer_get_allocated_size(address));
  }
}

[[gnu::noinline]] void look_closer(Range range, bool writes, const void* caller) {
  checks::outside_mpi([&](Recorder& self) {
    if (const Word bad = first_bad_byte(range)) return note_bad_access(bad, writes, "");
    self.buffers.touched(range, writes, word(caller));
    self.windows.touched(range, writes, word(caller));
  });
}

/// A shadow byte of n from 1 to 7 says that only the first n of its 8 bytes exist.
[[gnu::always_inline]] inline void touch(Word address, Word bytes, bool writes,
                                         const void* caller) {
  const std::int8_t shadow = *std::bit_cast<const std::int8_t*>(
      (static_cast<std::uint64_t>(address) >> 3U) + shadow_offset);
  if (loans_at(address) != 0 || bytes > 16 || (shadow != 0 && address % 8 + bytes > shadow)) {
    look_closer({address, address + bytes}, writes, caller);
  }
}

[[gnu::constructor]] void find_shadow() {
  std::size_t scale = 0;
  if (is_sanitized()) __asan_get_shadow_mapping(&scale, &shadow_offset);
}

/// The first byte of the buffer that does not exist, or 0.
Word first_bad_byte(const Datatype& type, std::int64_t base, std::int64_t count) {
  const Range bounds = type.bounds_of(base, count);
  const bool has_holes =
      type.size != type.extent || type.bounds.end - type.bounds.begin != type.size;
  if (!has_holes) return first_bad_byte(bounds);
  std::vector<Range> ranges;
  type.add_ranges(ranges, base, count);
  if (!type.ranges.empty()) ranges.push_back({bounds.end - 1, bounds.end});
  for (const Range& range : ranges) {
    if (const Word bad = first_bad_byte(range)) return bad;
  }
  return 0;
}

}  // namespace

void checks::attach() {
  if (!is_sanitized()) return;
  __asan_set_error_report_callback(on_report);
  __sanitizer_install_malloc_and_free_hooks([](const volatile void*, std::size_t) {}, on_free);
}

bool checks::is_allocation(Word address) {
  return is_sanitized() && address != 0 && __sanitizer_get_ownership(pointer(address)) != 0;
}

bool checks::is_variable(Word address) {
  if (!is_sanitized() || is_allocation(address)) return false;
  const std::string_view place =
      __asan_locate_address(pointer(address), nullptr, 0, nullptr, nullptr);
  return place == "stack" || place == "global";
}

bool host::examine(const Invocation& call, const Data& data, const Datatype& type,
                   std::int64_t base) {
  const Word start = word(data.address) + type.bounds.begin;
  if (!is_sanitized() || first_bad_byte({start, start + 1}) == 0) {
    checks::examine_c_type(call, data, type);
  }
  const Word bad = is_sanitized() ? first_bad_byte(type, base, data.count) : 0;
  if (bad == 0) return true;
  const Allocation home{data.address == MPI_BOTTOM ? bad : word(data.address)};
  const Word from = data.address == MPI_BOTTOM ? home.range.begin : word(data.address);
  const Range bounds = type.bounds_of(base, data.count);
  note("overflow", {call.site}, home.made_at,
       {{"call", call.function.name},
        {"buffer", checks::expression_of(data)},
        {"data", in_words(type.signature, bytes_of(data))},
        {"begin", bounds.begin - from},
        {"end", bounds.end - from},
        {"room", home.range.end - from},
        {"bad", bad - from},
        {"size", home.range.end - home.range.begin},
        {"place", home.place},
        {"name", home.name},
        {"freed", static_cast<int>(home.is_freed)}});
  return false;
}

void host::examine_array(const Invocation& call, std::string_view what,
                         std::span<const std::byte> bytes, std::size_t count) {
  const Word begin = word(bytes.data());
  const Word bad =
      is_sanitized() && count > 0 ? first_bad_byte({begin, begin + std::ssize(bytes)}) : 0;
  if (bad != 0) {
    call.note(
        "short-array",
        {{"what", what}, {"count", count}, {"room", (bad - begin) / word(bytes.size() / count)}});
  }
}

bool host::is_gone(const Range& range) {
  return is_sanitized() && first_bad_byte({range.begin, range.begin + 1}) != 0;
}

void host::watch(std::span<const Range> ranges, int change) {
  std::int64_t left = is_sanitized() ? most_watched_bytes : 0;
  for (const Range& range : ranges) {
    for (Word at = range.begin >> line_bits << line_bits; at < range.end && left > 0;
         at += 1U << line_bits, left -= 1U << line_bits) {
      loans_at(at) += change;
    }
  }
}

}  // namespace mpilab::tracer

#define MPILAB_ACCESS(name, parameters, bytes, writes)            \
  extern "C" void __asan_##name##_noabort parameters {            \
    mpilab::tracer::touch(address, bytes, writes, MPILAB_CALLER); \
  }
#define MPILAB_ACCESSES(suffix, parameters, bytes)      \
  MPILAB_ACCESS(load##suffix, parameters, bytes, false) \
  MPILAB_ACCESS(store##suffix, parameters, bytes, true)
MPILAB_ACCESSES(1, (std::int64_t address), 1)
MPILAB_ACCESSES(2, (std::int64_t address), 2)
MPILAB_ACCESSES(4, (std::int64_t address), 4)
MPILAB_ACCESSES(8, (std::int64_t address), 8)
MPILAB_ACCESSES(16, (std::int64_t address), 16)
MPILAB_ACCESSES(N, (std::int64_t address, std::int64_t bytes), bytes)
