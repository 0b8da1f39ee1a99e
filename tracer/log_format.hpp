// The log that one rank writes and the analyser reads: a Header, then Records. What does not fit
// in a record is a list of numbers in a second file, and the record has the list's number.
//
// The format is private to tracer/ and holds no value that depends on the MPI implementation.
// Every field is a plain integer, so that any bytes are a valid object.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "generated/call_list.hpp"

namespace mpilab::tracer {

#define MPILAB_ENUMERATOR(name) name,
enum class Call : std::uint8_t { MPILAB_RECORDED_CALLS(MPILAB_ENUMERATOR) };
#undef MPILAB_ENUMERATOR

#define MPILAB_NAME(name) std::string_view{"MPI_" #name},
inline constexpr std::array call_names{MPILAB_RECORDED_CALLS(MPILAB_NAME)};
#undef MPILAB_NAME
static_assert(call_names.size() <= 256);

/// What one record of a call does. MPI_Sendrecv has two records; MPI_Waitall has one a request.
enum class Role : std::uint8_t {
  none,
  send,  ///< `link` is a digest of the data. `list` is its signature, three numbers to a Run.
  /// `bytes` is the room for the message, and `list` as for a send. That of a persistent request
  /// ends in the site and call that prepared it. The `link` of a matched probe is its MPI_Mrecv.
  receive,
  probe,
  collective,  ///< `peer` is the root, `bytes` this rank's block, `link` the operator, `list`
               ///< Parts.
  await,       ///< `link` is the record that started the request.
  join,     ///< The rank is now one of the `bytes` members of `communicator`; `list` may name all.
  unknown,  ///< Something that the tracer cannot follow, and that may end at any time.
  // A window has a `communicator` of its own, and so have a file and a persistent collective.
  expose,  ///< The rank's part of the window has `bytes`, in units of `link`.
  lock,    ///< `found_tag` is its Epoch. It is done once it has been released.
  access,  ///< To the window of `peer`, `link` units in. `found_tag` is the Epoch, `list` a Reach.
};

/// What one rank of a collective gives to `peer`, or takes from it. `any` is each member.
struct Part {
  std::int64_t gives = 0;
  std::int64_t peer = 0;
  std::int64_t bytes = 0;
  std::int64_t signature = 0;  ///< Its list.
};

enum class Epoch : std::int32_t { none, fence, group, shared_lock, exclusive_lock };
enum class Effect : std::int64_t { get, put, accumulate, fetch, load, store };

/// The start of an access's list. Pairs follow, each the begin and end of some bytes that it
/// touches.
struct Reach {
  Effect effect = Effect::get;
  std::int64_t op = 0;
  std::int64_t begin = 0;  ///< In bytes from its displacement.
  std::int64_t end = 0;
};

/// Bits of Record::flags.
namespace flag {
inline constexpr std::uint16_t continues = 1U << 0U;    ///< Belongs to the previous record's call.
inline constexpr std::uint16_t returned = 1U << 1U;     ///< The call has returned.
inline constexpr std::uint16_t done = 1U << 2U;         ///< The operation is complete.
inline constexpr std::uint16_t request = 1U << 3U;      ///< The operation outlives its call.
inline constexpr std::uint16_t freed = 1U << 4U;        ///< Given up with MPI_Request_free.
inline constexpr std::uint16_t cancelled = 1U << 5U;    ///< Withdrawn before it matched.
inline constexpr std::uint16_t synchronous = 1U << 6U;  ///< A send that waits for its receive.
inline constexpr std::uint16_t forced = 1U << 7U;       ///< By --sync-sends, or a steered wildcard.
inline constexpr std::uint16_t buffered = 1U << 8U;     ///< A send that never waits.
inline constexpr std::uint16_t minus_one = 1U << 9U;    ///< The program passed -1 as the peer.
inline constexpr std::uint16_t poll = 1U << 10U;        ///< Changed nothing, so repeats are folded.
inline constexpr std::uint16_t cancelling = 1U << 11U;  ///< MPI_Cancel was asked for.
inline constexpr std::uint16_t spinning = 1U << 12U;    ///< A poll, repeated with no work between.
inline constexpr std::uint16_t internal = 1U << 13U;    ///< No message, but a signal within a call.
inline constexpr std::uint16_t closes = 1U << 14U;  ///< Completes the accesses to `peer`, or all.
inline constexpr std::uint16_t uneven = 1U << 15U;  ///< A collective whose blocks may differ.
inline constexpr std::uint16_t in_parts = uneven;   ///< A partitioned send or receive.
}  // namespace flag

inline constexpr std::int32_t any = -1;      ///< MPI_ANY_SOURCE or MPI_ANY_TAG.
inline constexpr std::int32_t nobody = -2;   ///< MPI_PROC_NULL, or no peer at all.
inline constexpr std::int32_t invalid = -3;  ///< A rank outside the communicator.
inline constexpr std::uint64_t world_id = 0;
// The `found_tag` of a record that closes accesses. That of another collective is a digest of the
// arguments on which its ranks must agree, or `any`.
inline constexpr std::int32_t no_put = 1;      ///< A fence with MPI_MODE_NOPUT.
inline constexpr std::int32_t only_reads = 2;  ///< A local flush, which leaves the writes open.

using Nanoseconds = std::uint64_t;
using RecordIndex = std::uint32_t;
using ListNumber = std::uint16_t;  ///< From 1. With 0 there is none, or there was no room for it.

/// The microseconds that a rank had so far waited for a core, as a call began and ended.
struct Queued {
  std::uint32_t at_begin = 0;
  std::uint32_t at_end = 0;
};

/// Peers are ranks of MPI_COMM_WORLD, whatever the communicator. A poll counts its repeats in
/// `link` and the time that they took in `bytes`.
struct Record {
  Nanoseconds begin = 0;
  Nanoseconds end = 0;
  std::uint64_t site : 48 = 0;  ///< The return address of the call.
  std::uint64_t list : 16 = 0;
  std::uint64_t communicator = world_id;
  std::uint64_t bytes = 0;
  /// What the program had counted by then: see usage/usage.hpp. With mark::sees_cores, a Queued.
  std::uint64_t work = 0;
  std::int32_t peer = nobody;
  std::int32_t tag = any;
  std::int32_t found_peer = nobody;  ///< What a completed receive or probe matched.
  std::int32_t found_tag = any;
  std::uint32_t link = 0;
  Call call = Call::Init;
  Role role = Role::none;
  std::uint16_t flags = 0;

  [[nodiscard]] bool has(unsigned bits) const { return (flags & bits) != 0; }
  void set(unsigned bits) { flags = static_cast<std::uint16_t>(flags | bits); }
  [[nodiscard]] Queued queued() const { return std::bit_cast<Queued>(work); }
  /// Whether the program asked for MPI_ANY_SOURCE. A steered one has the peer that it was given.
  [[nodiscard]] bool is_wildcard() const {
    return (role == Role::receive || role == Role::probe) && (peer == any || has(flag::forced));
  }
};
static_assert(sizeof(Record) == 72);

/// The first bytes that a send or a collective carries. A third file has these, if they are wanted.
struct Glimpse {
  RecordIndex record = 0;
  std::uint16_t is_result = 0;  ///< What a collective left in this rank's buffer.
  std::uint16_t bytes = 0;      ///< 0 ends the file.
  std::array<char, 32> data{};
};

/// Text that is cut to fit, and need not end in a null.
template <std::size_t Size>
struct Text {
  std::array<char, Size> letters{};

  void assign(std::string_view text) {
    letters.fill('\0');
    text.copy(letters.data(), Size);
  }
  void append(std::string_view text) {
    const std::size_t used = view().size();
    text.copy(letters.data() + used, Size - used);
  }
  [[nodiscard]] std::string_view view() const {
    const std::string_view all{letters.data(), Size};
    return all.substr(0, all.find('\0'));
  }
};

/// Bits of Header::marks.
namespace mark {
inline constexpr std::uint32_t finalized = 1U << 0U;  ///< Has entered MPI_Finalize.
inline constexpr std::uint32_t aborted = 1U << 1U;
inline constexpr std::uint32_t exited = 1U << 2U;
inline constexpr std::uint32_t failed = 1U << 3U;         ///< MPI met a fatal error.
inline constexpr std::uint32_t truncated = 1U << 4U;      ///< The log is full.
inline constexpr std::uint32_t threaded = 1U << 5U;       ///< Runs with MPI_THREAD_MULTIPLE.
inline constexpr std::uint32_t other_threads = 1U << 6U;  ///< And has made use of that.
inline constexpr std::uint32_t own_threads = 1U << 7U;  ///< Such threads run beside its last call.
inline constexpr std::uint32_t has_window = 1U << 8U;   ///< Others can change its memory.
inline constexpr std::uint32_t early = 1U << 9U;        ///< It ended in a call before MPI_Init.
inline constexpr std::uint32_t shut_down = 1U << 10U;   ///< MPI_Finalize has returned.
inline constexpr std::uint32_t sees_cores = 1U << 11U;  ///< Its records have Queued.
inline constexpr std::uint32_t simulated = 1U << 12U;
/// It has shared its core while it spun on the clock, and may have overrun its time.
inline constexpr std::uint32_t spins_on_clock = 1U << 13U;
}  // namespace mark

/// The part of the header that the analyser reads on every look at a running job.
struct Pulse {
  std::uint64_t version = 0;        ///< Changes whenever what the rank waits for may have.
  std::uint64_t idle_polls = 0;     ///< Times that MPI found nothing to do and yielded.
  std::uint64_t futile_rounds = 0;  ///< Times that a polling loop was seen to go nowhere.
  Nanoseconds futile_since = 0;     ///< When that began, or 0.
  std::uint32_t inside = 0;         ///< Whether the rank is in an MPI call.
  std::uint32_t marks = 0;
};

/// A program or library, for turning addresses into lines.
struct Module {
  std::uint64_t bias = 0;  ///< What the loader added to the file's addresses.
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t is_script = 0;  ///< Then its addresses are lines.
  Text<768> path;
};

/// Calls in the program's own file, the innermost first. That may lie in a library's header.
using Stack = std::array<std::uint64_t, 8>;

/// Something wrong that one rank can see alone. mpilab/trace/faults/ puts it in words.
struct Note {
  Stack here{};
  Stack earlier{};  ///< The other line that is concerned.
  Text<32> kind;
  Text<352> fields;  ///< Each is a name, =, a value and a tab.
};

/// Something that may have communicated unseen.
struct BlindSpot {
  std::uint64_t site = 0;
  Text<56> name;
};

/// The calls of one function that has no records.
struct Tally {
  std::uint64_t site = 0;  ///< Of the first.
  std::uint64_t calls = 0;
  Text<40> name;
};

inline constexpr std::uint64_t log_magic = 0x3130'474F'4C49'504D;  // "MPILOG01"

struct alignas(Record) Header {
  std::uint64_t magic = 0;  ///< Written last.
  Pulse pulse;
  std::uint64_t records = 0;
  std::int32_t signal = 0;
  std::int32_t code = 0;         ///< Of MPI_Abort or exit.
  std::uint64_t list_words = 0;  ///< In the second file. Each list begins with its length.
  Stack crash_site{};
  std::uint64_t spun = 0;  ///< The blocks of polling loops, which are no work.
  std::uint64_t work = 0;  ///< These three are noted at exit, if the program counts them.
  std::uint64_t memory = 0;
  std::uint64_t memory_site = 0;  ///< Of its largest allocation.
  Nanoseconds finalizing = 0;     ///< When it called MPI_Finalize, even if its log was full.
  std::uint64_t call_site = 0;    ///< Of the call that the rank is in, recorded or not.
  Text<40> call;
  Text<184> error;
  Text<640> failure;  ///< Fields as in a Note: what MPI said of its error, and the arguments.
  std::array<Note, 24> notes;
  std::array<BlindSpot, 8> blind_spots;
  std::array<Tally, 64> tallies;
  std::array<Module, 15> modules;

  /// Keeps the first few names, each once.
  void note_blind_spot(std::string_view name, std::uint64_t site) {
    for (BlindSpot& spot : blind_spots) {
      if (spot.name.view().empty()) {
        spot.site = site;
        spot.name.assign(name);
        ++pulse.version;
        return;
      }
      if (spot.name.view() == name) {
        return;
      }
    }
  }
};

inline std::string log_name(int rank) { return "rank-" + std::to_string(rank) + ".log"; }
inline std::string lists_name(int rank) { return "lists-" + std::to_string(rank) + ".log"; }
inline std::string values_name(int rank) { return "values-" + std::to_string(rank) + ".log"; }

}  // namespace mpilab::tracer
