// The memory that each call reads and writes, and what MPI has on loan while requests are pending.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "tracer/recorder/datatypes.hpp"

namespace mpilab::tracer {

enum class Use : std::uint8_t { reads, writes, exposes };

/// Addresses, in order.
using Footprint = std::vector<Range>;

/// The compiler checks only the load of `x += 1`, so the bytes of the latest load are kept.
struct Load {
  Range range;
  std::uint64_t hash = 0;
  std::uint64_t site = 0;
};

struct Loan {
  Use use = Use::reads;
  Footprint footprint;
  Origin origin;
  std::uint64_t hash = 0;
  bool on_stack = false;
  Load last_load{};
};

/// A loan's use, first address and serial number. It may be given back more than once.
using LoanKey = std::tuple<Use, std::int64_t, std::uint64_t>;
/// Those of one call: for what it reads, and for what it writes.
using Loans = std::array<std::optional<LoanKey>, 2>;

class Buffers {
 public:
  /// Forgets the buffers of the call before.
  void begin_call(const Invocation& call);
  /// `offset` bytes into `data` lies a buffer of the call.
  void add(const Invocation& call, Use use, const Data& data, std::int64_t offset = 0);
  /// Compares the call's buffers with each other and with the loans.
  void check(const Invocation& call);
  /// Of the first and last bytes that the call reads. It tells a broadcast from a scatter.
  [[nodiscard]] std::uint32_t digest() const;

  Loans lend(const Invocation& call);
  LoanKey lend(const Invocation& call, Use use, const Footprint& footprint);
  /// For a receive that was lent before its call was made, which may have filled it.
  void rehash_just_posted();
  /// With the `call` that completes them, checks that the program has left them alone.
  void give_back(const Loans& loans, const Invocation* call);
  void give_back_all();
  /// Takes a loan back if its variable has gone. True if it has not.
  bool check_exists(const LoanKey& key, const Invocation& call);

  [[nodiscard]] bool has_loans() const { return !loans_.empty(); }
  /// The program's own code has touched these bytes, or freed them.
  void touched(Range range, bool writes, std::uint64_t site);
  void freed(Range range);

  Footprint read;
  Footprint written;

 private:
  using LoanMap = std::map<LoanKey, Loan>;

  [[nodiscard]] LoanMap::iterator overlapping(Use use, std::span<const Range> footprint);
  /// Notes and erases a loan whose latest load was followed by a store. True if so.
  bool was_updated(LoanMap::iterator loan);
  void erase(LoanMap::iterator loan);

  LoanMap loans_;
  std::uint64_t serial_ = 0;
  std::optional<LoanKey> just_posted_;  ///< A small receive of the call before.
};

}  // namespace mpilab::tracer
