#include "tracer/recorder/buffers.hpp"

#include <bit>
#include <cstring>

#include "tracer/recorder/recorder.hpp"

namespace mpilab::tracer {
namespace {

constexpr std::int64_t first_page = 4096;
constexpr std::int64_t most_bytes_hashed = 2048;
constexpr std::int64_t samples = 32;
// A longer message may be written by the sender or the network, at any moment.
constexpr std::int64_t most_bytes_copied_by_receiver = 256;
constexpr int most_loans_compared = 32;

std::int64_t bytes_in(std::span<const Range> footprint) {
  std::int64_t bytes = 0;
  for (const Range& range : footprint) bytes += range.end - range.begin;
  return bytes;
}

/// A program built with AddressSanitizer would complain of a memcpy past the end of its buffer.
std::uint64_t add_bytes(std::uint64_t hash, std::int64_t begin, std::int64_t end) {
  for (std::uint64_t value = 0; begin + 8 <= end; begin += 8) {
    __builtin_memcpy(&value, std::bit_cast<const void*>(begin), sizeof value);
    hash = std::rotl(hash, 5) + value * 0x9E37'79B9'7F4A'7C15;
  }
  for (; begin < end; ++begin) hash = mix(hash, *std::bit_cast<const std::uint8_t*>(begin));
  return hash;
}

/// Of all of a short buffer, and of both ends and evenly spread samples of a long one.
std::uint64_t hash_of(const Footprint& footprint) {
  const std::int64_t share = std::max<std::int64_t>(
      most_bytes_hashed / std::max<std::int64_t>(std::ssize(footprint), 1), 8);
  std::uint64_t hash = 0;
  for (const auto [begin, end] : footprint) {
    if (end - begin <= share) {
      hash = add_bytes(hash, begin, end);
      continue;
    }
    const std::int64_t width = std::min<std::int64_t>(share / 2, 64);
    const std::int64_t parts = std::clamp<std::int64_t>(share / width / 2, 1, samples);
    for (std::int64_t part = 0; part <= parts; ++part) {
      const std::int64_t at = begin + (end - begin - width) * part / parts;
      hash = add_bytes(hash, at, at + width);
    }
  }
  return hash;
}

std::int64_t bytes_shared(std::span<const Range> a, std::span<const Range> b) {
  std::int64_t bytes = 0;
  while (!a.empty() && !b.empty()) {
    bytes +=
        std::max<std::int64_t>(std::min(a[0].end, b[0].end) - std::max(a[0].begin, b[0].begin), 0);
    std::span<const Range>& first_to_end = a[0].end < b[0].end ? a : b;
    first_to_end = first_to_end.subspan(1);
  }
  return bytes;
}

/// Sorts the ranges, and joins those that overlap. Returns how many bytes were there twice.
std::int64_t tidy(Footprint& footprint) {
  if (footprint.size() < 2) return 0;
  const std::int64_t before = bytes_in(footprint);
  std::ranges::sort(footprint, {}, &Range::begin);
  std::size_t last = 0;
  for (const Range& range : std::span{footprint}.subspan(1)) {
    if (range.begin <= footprint[last].end) {
      footprint[last].end = std::max(footprint[last].end, range.end);
    } else {
      footprint[++last] = range;
    }
  }
  footprint.resize(last + 1);
  return before - bytes_in(footprint);
}

std::string_view name_of(Use use) {
  return use == Use::reads ? "outgoing" : use == Use::writes ? "incoming" : "window";
}

void note_of_loan(std::string_view kind, const Stack& here, const Loan& loan,
                  std::string_view call = "") {
  note(kind, here, {loan.origin.site},
       {{"call", call},
        {"other", loan.origin.function->name},
        {"use", name_of(loan.use)},
        {"bytes", bytes_in(loan.footprint)}});
}

/// Whether it lies below the frames of the call in progress, and so in a function that has
/// returned.
bool left_the_stack(const Loan& loan, const Invocation& call) {
  return loan.on_stack && loan.footprint.back().end <= word(call.frame);
}

}  // namespace

void Buffers::begin_call(const Invocation& call) {
  read.clear();
  written.clear();
  if (!just_posted_) return;
  // MPI writes a short message only within a call, and there has been none since this was posted.
  const auto loan = loans_.find(*just_posted_);
  just_posted_.reset();
  if (loan != loans_.end() && !left_the_stack(loan->second, call) &&
      hash_of(loan->second.footprint) != loan->second.hash) {
    note_of_loan("pending-changed", {call.site}, loan->second, call.function.name);
    erase(loan);
  }
}

void Buffers::add(const Invocation& call, Use use, const Data& data, std::int64_t offset) {
  if (data.count <= 0) return;
  if (data.address == MPI_IN_PLACE) {
    call.note("in-place", {{"use", name_of(use)}});
    return;
  }
  const Datatype& type = recorder()->datatypes[data.type];
  const std::int64_t base = (data.address == MPI_BOTTOM ? 0 : word(data.address)) + offset;
  if (type.size == 0) return;
  if (base - offset + type.bounds.begin < first_page) {
    if (data.address == nullptr && type.bounds.begin >= 0) {
      call.note("null-buffer", {{"use", name_of(use)}, {"bytes", type.size * data.count}});
    }
    return;
  }
  if (host::examine(call, data, type, base)) {
    type.add_ranges(use == Use::reads ? read : written, base, data.count);
  }
}

Buffers::LoanMap::iterator Buffers::overlapping(Use use, std::span<const Range> footprint) {
  if (footprint.empty() || loans_.empty()) return loans_.end();
  auto loan = loans_.lower_bound({use, footprint.back().end, 0});
  for (int tried = 0; tried < most_loans_compared && loan != loans_.begin(); ++tried) {
    if ((--loan)->second.use != use) break;
    const Footprint& theirs = loan->second.footprint;
    if (theirs.back().end <= footprint.front().begin) continue;
    const auto first = std::ranges::upper_bound(theirs, footprint.front().begin, {}, &Range::end);
    if (bytes_shared({first, theirs.end()}, footprint) > 0) return loan;
  }
  return loans_.end();
}

void Buffers::check(const Invocation& call) {
  tidy(read);
  if (const std::int64_t twice = tidy(written); twice > 0) {
    call.note("written-twice", {{"bytes", twice}});
  }
  if (const std::int64_t shared = bytes_shared(read, written); shared > 0) {
    call.note("aliased", {{"bytes", shared}});
  }
  const auto compare = [&](Use mine, const Footprint& footprint, Use theirs) {
    if (const auto loan = overlapping(theirs, footprint); loan != loans_.end()) {
      call.note("pending-shared",
                {{"mine", name_of(mine)},
                 {"use", name_of(theirs)},
                 {"bytes", bytes_shared(footprint, loan->second.footprint)}},
                loan->second.origin);
      erase(loan);  // Its change is then no second finding.
    }
  };
  compare(Use::reads, read, Use::writes);
  compare(Use::writes, written, Use::writes);
  compare(Use::writes, written, Use::reads);
}

std::uint32_t Buffers::digest() const {
  constexpr std::int64_t each_end = 64;
  std::uint64_t hash = 0;
  std::int64_t left = each_end;
  for (auto range = read.begin(); range != read.end() && left > 0; ++range) {
    hash = add_bytes(hash, range->begin, std::min(range->end, range->begin + left));
    left -= range->end - range->begin;
  }
  left = left < 0 || read.size() > 1 ? each_end : 0;
  for (auto range = read.rbegin(); range != read.rend() && left > 0; ++range) {
    hash = add_bytes(hash, std::max(range->begin, range->end - left), range->end);
    left -= range->end - range->begin;
  }
  return static_cast<std::uint32_t>(hash ^ (hash >> 32U));
}

LoanKey Buffers::lend(const Invocation& call, Use use, const Footprint& footprint) {
  const LoanKey key{use, footprint.front().begin, ++serial_};
  const bool is_short = use == Use::writes && bytes_in(footprint) <= most_bytes_copied_by_receiver;
  const Call name = call.function.call;
  if (is_short && (name == Call::Irecv || name == Call::Start)) just_posted_ = key;
  const std::uint64_t hash = use == Use::reads || just_posted_ == key ? hash_of(footprint) : 0;
  const bool on_stack = host::on_stack(footprint.front().begin, call.frame);
  loans_.emplace(key, Loan{use, footprint, call.origin(), hash, on_stack});
  host::watch(footprint, 1);
  return key;
}

Loans Buffers::lend(const Invocation& call) {
  Loans loans;
  if (!read.empty()) loans[0] = lend(call, Use::reads, read);
  if (!written.empty()) loans[1] = lend(call, Use::writes, written);
  return loans;
}

void Buffers::rehash_just_posted() {
  if (const auto loan = just_posted_ ? loans_.find(*just_posted_) : loans_.end();
      loan != loans_.end()) {
    loan->second.hash = hash_of(loan->second.footprint);
  }
}

void Buffers::erase(LoanMap::iterator loan) {
  host::watch(loan->second.footprint, -1);
  loans_.erase(loan);
}

bool Buffers::check_exists(const LoanKey& key, const Invocation& call) {
  const auto found = loans_.find(key);
  if (found == loans_.end()) return false;
  const Loan& loan = found->second;
  if (!left_the_stack(loan, call) && !host::is_gone(loan.footprint.front())) return true;
  note_of_loan("pending-gone", {call.site}, loan, call.function.name);
  erase(found);
  return false;
}

void Buffers::give_back(const Loans& loans, const Invocation* call) {
  for (const std::optional<LoanKey>& key : loans) {
    if (!key || (call != nullptr && !check_exists(*key, *call))) continue;
    const auto found = loans_.find(*key);
    if (found == loans_.end() || (call != nullptr && was_updated(found))) continue;
    const Loan& loan = found->second;
    if (call != nullptr && loan.use == Use::reads && hash_of(loan.footprint) != loan.hash) {
      note_of_loan("pending-changed", {call->site}, loan, call->function.name);
    }
    erase(found);
  }
}

void Buffers::give_back_all() {
  while (!loans_.empty()) erase(loans_.begin());
}

bool Buffers::was_updated(LoanMap::iterator loan) {
  const auto [range, hash, site] = loan->second.last_load;
  if (add_bytes(0, range.begin, range.end) == hash) return false;
  note_of_loan("pending-written", {site}, loan->second);
  erase(loan);
  return true;
}

void Buffers::touched(Range range, bool writes, std::uint64_t site) {
  auto loan = overlapping(Use::writes, {&range, 1});
  if (loan == loans_.end()) loan = overlapping(Use::reads, {&range, 1});
  if (loan == loans_.end() || was_updated(loan)) return;
  if (!writes && loan->second.use == Use::reads) {
    const bool is_within =
        bytes_shared(loan->second.footprint, {&range, 1}) == range.end - range.begin;
    if (is_within) loan->second.last_load = {range, add_bytes(0, range.begin, range.end), site};
    return;
  }
  note_of_loan(writes ? "pending-written" : "pending-read", host::stack(), loan->second);
  erase(loan);
}

void Buffers::freed(Range range) {
  for (const Use use : {Use::reads, Use::writes, Use::exposes}) {
    for (auto loan = loans_.lower_bound({use, range.begin, 0});
         loan != loans_.end() && loan->first < LoanKey{use, range.end, 0};) {
      note_of_loan("pending-freed", host::stack(), loan->second);
      erase(loan++);
    }
  }
}

}  // namespace mpilab::tracer
