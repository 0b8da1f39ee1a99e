#include <algorithm>
#include <random>
#include <sstream>
#include <vector>

#include "tests/catch.hpp"
#include "tracer/analysis/deadlock.hpp"
#include "tracer/analysis/report.hpp"
#include "tracer/signature.hpp"

using namespace mpilab::tracer;

namespace {

using Bytes = std::vector<std::byte>;
using Ranks = std::vector<int>;
constexpr std::uint16_t over = flag::returned | flag::done;

Record sent(int dest, int tag, std::uint16_t flags = over) {
  return {
      .site = 1, .peer = dest, .tag = tag, .call = Call::Send, .role = Role::send, .flags = flags};
}

Record awaiting(int source, int tag = any) {
  return {.site = 1, .peer = source, .tag = tag, .call = Call::Recv, .role = Role::receive};
}

Record received(int source, int tag) {
  Record record = awaiting(any);
  record.found_peer = source;
  record.found_tag = tag;
  record.flags = over;
  return record;
}

Record computing() { return {.site = 1, .flags = flag::returned}; }
Record in_barrier() { return {.site = 1, .call = Call::Barrier, .role = Role::collective}; }

Bytes log_bytes(const std::vector<Record>& records) {
  Header header;
  header.magic = log_magic;
  header.records = records.size();
  Bytes bytes;
  std::ranges::copy(std::as_bytes(std::span{&header, 1}), std::back_inserter(bytes));
  std::ranges::copy(std::as_bytes(std::span{records}), std::back_inserter(bytes));
  return bytes;
}

Logs logs_of(const std::vector<std::vector<Record>>& ranks) {
  Logs logs;
  for (const auto& records : ranks) {
    logs.push_back(parse_log(log_bytes(records), static_cast<int>(ranks.size())));
  }
  return logs;
}

Diagnosis diagnosis_of(const Logs& logs) { return diagnose(logs, match(logs)); }

Ranks deadlocked(const std::vector<std::vector<Record>>& ranks) {
  return diagnosis_of(logs_of(ranks)).deadlocked;
}

}  // namespace

TEST_CASE("messages overtake each other only across tags") {
  const Matching matching = match(logs_of({{sent(1, 7), sent(1, 8), sent(1, 7), sent(1, 9)},
                                           {received(0, 8), received(0, 7), received(0, 7)}}));
  std::vector<RecordIndex> receives(matching.messages.size());
  std::ranges::transform(matching.messages, receives.begin(),
                         [](const Message& message) { return message.receive.index; });
  CHECK(receives == std::vector<RecordIndex>{1, 0, 2, unmatched});
}

TEST_CASE("a wait is a deadlock only if no running rank can end it") {
  CHECK(deadlocked({{awaiting(1)}, {awaiting(0)}, {computing()}}) == Ranks{0, 1});
  CHECK(deadlocked({{awaiting(1)}, {awaiting(any)}, {computing()}}).empty());
  CHECK(deadlocked({{awaiting(1)}, {awaiting(2)}, {computing()}}).empty());
  CHECK(deadlocked({{in_barrier()}, {awaiting(0)}, {computing()}}) == Ranks{0, 1});
  CHECK(deadlocked({{in_barrier()}, {in_barrier()}}).empty());
}

TEST_CASE("a message on its way ends a wait for its own tag only") {
  CHECK(deadlocked({{sent(1, 7), awaiting(1)}, {awaiting(0, 7)}}).empty());
  CHECK(deadlocked({{sent(1, 7), awaiting(1)}, {awaiting(0, 8)}}) == Ranks{0, 1});
}

TEST_CASE("a send that MPI may buffer must be seen to idle") {
  CHECK(diagnosis_of(logs_of({{sent(1, 0, 0)}, {sent(0, 0, 0)}})).proof == Proof::idleness);
  const Diagnosis synchronous =
      diagnosis_of(logs_of({{sent(1, 0, flag::synchronous)}, {sent(0, 0, flag::synchronous)}}));
  CHECK(synchronous.deadlocked == Ranks{0, 1});
  CHECK(synchronous.proof == Proof::state);
}

TEST_CASE("an incomplete log proves no deadlock") {
  Logs logs = logs_of({{awaiting(1)}, {awaiting(0)}});
  logs[1].header.note_blind_spot("PMPI_Send", 0);
  CHECK(diagnosis_of(logs).deadlocked.empty());
}

TEST_CASE("a damaged log keeps what came before the damage") {
  Bytes cut = log_bytes({computing(), computing()});
  cut.pop_back();
  for (const Bytes& bytes : {cut, log_bytes({computing(), sent(2, 0)})}) {
    const RankLog log = parse_log(bytes, 2);
    CHECK(log.damaged);
    CHECK(log.records.size() == 1);
  }
  CHECK_FALSE(parse_log({}, 2).present);
}

TEST_CASE("any bytes give a whole report") {
  std::mt19937 random{1};
  const Bytes clean =
      log_bytes({computing(), sent(1, 0), received(0, 0), sent(0, 1), awaiting(any), in_barrier()});
  for (int round = 0; round < 3000; ++round) {
    Logs logs;
    for (int rank = 0; rank < 2; ++rank) {
      Bytes bytes = clean;
      for (int change = 0; change < 12; ++change) {
        const std::size_t at = change == 0
                                   ? random() % 128
                                   : sizeof(Header) + random() % (clean.size() - sizeof(Header));
        bytes[at] = static_cast<std::byte>(random() >> (random() % 32));
      }
      logs.push_back(parse_log(bytes, 2));
    }
    std::ostringstream report;
    write_report(report, logs, true);
    REQUIRE(report.str().ends_with("]}\n"));
  }
}

TEST_CASE("two signatures fit as they do when compared byte by byte") {
  constexpr std::array<Run, 3> kinds{{{10, 4}, {32, 4}, {33, 8}}};  // int, float and double
  std::mt19937 random{1};
  const auto any_signature = [&] {
    Signature runs(1 + random() % 4);
    for (Run& run : runs) {
      run = kinds.at(random() % 7 / 5 * (1 + random() % 2));
      run.count = 1 + static_cast<std::int64_t>(random() % 3);
    }
    return runs;
  };
  const auto spelt_out = [](const Signature& runs, std::size_t bytes) {
    std::vector<std::int64_t> types;
    while (types.size() < bytes) {
      for (const Run& run : runs) types.insert(types.end(), run.bytes(), run.basic);
    }
    types.resize(bytes);
    return types;
  };
  for (int round = 0; round < 5000; ++round) {
    const Signature a = any_signature();
    const Signature b = any_signature();
    const std::size_t bytes = 4 * (random() % 100);
    REQUIRE((fit_of(a, b, bytes) == Fit::exact) == (spelt_out(a, bytes) == spelt_out(b, bytes)));
  }
}
