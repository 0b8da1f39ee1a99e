#include "tracer/analysis/tables.hpp"

#include <algorithm>
#include <utility>

namespace mpilab::tracer {
namespace {

std::int64_t or_minus_one(std::uint32_t index) {
  return index == unmatched ? -1 : std::int64_t{index};
}

class ColumnWriter {
 public:
  explicit ColumnWriter(std::ostream& out) : out_{out} {}

  /// Writes what `value` gives for each row, and returns where that lies.
  nlohmann::json write(const auto& rows, const auto& value) {
    std::int64_t least = 0;
    std::int64_t most = 0;
    for (const auto& row : rows) {
      const auto number = static_cast<std::int64_t>(value(row));
      least = std::min(least, number);
      most = std::max(most, number);
    }
    const auto fits = [&]<typename Integer>(Integer) {
      return std::in_range<Integer>(least) && std::in_range<Integer>(most);
    };
    if (fits(std::int8_t{})) return write_as<std::int8_t>("b", rows, value);
    if (fits(std::int16_t{})) return write_as<std::int16_t>("h", rows, value);
    if (fits(std::int32_t{})) return write_as<std::int32_t>("i", rows, value);
    return write_as<std::int64_t>("q", rows, value);
  }

 private:
  template <typename Integer>
  nlohmann::json write_as(const char* type, const auto& rows, const auto& value) {
    constexpr std::array<char, sizeof(Integer)> padding{};
    put(padding.data(), (sizeof(Integer) - written_ % sizeof(Integer)) % sizeof(Integer));
    const std::size_t offset = written_;
    constexpr std::size_t block_rows = 1 << 14;
    std::vector<Integer> block(std::min(block_rows, rows.size()));
    for (std::size_t first = 0; first < rows.size(); first += block_rows) {
      const std::size_t count = std::min(block_rows, rows.size() - first);
      for (std::size_t i = 0; i < count; ++i) {
        block[i] = static_cast<Integer>(value(rows[first + i]));
      }
      put(block.data(), count * sizeof(Integer));
    }
    return {offset, written_ - offset, type};
  }

  void put(const void* data, std::size_t bytes) {
    out_.write(static_cast<const char*>(data), static_cast<std::streamsize>(bytes));
    written_ += bytes;
  }

  std::ostream& out_;
  std::size_t written_ = 0;
};

class TableWriter {
 public:
  TableWriter(std::ostream& out, const Logs& logs, const Matching& matching,
              const Numbering& numbering)
      : columns_{out}, logs_{logs}, matching_{matching}, numbering_{numbering} {
    for (const RankLog& log : logs) {
      for (const Record& record : log.records) {
        origin_ = std::min(origin_, record.begin);
        last_moment_ = std::max({last_moment_, record.begin, record.end});
      }
    }
  }

  /// Only one rank's events are in memory at a time.
  Tables write() && {
    nlohmann::json events = nlohmann::json::array();
    for (int rank = 0; rank < std::ssize(logs_); ++rank) {
      History history = history_of(log_of(logs_, rank), last_moment_);
      events.push_back(write_events(rank, history));
      timelines_.push_back(std::move(history.timeline));
    }
    nlohmann::json layout{{"events", events}, {"messages", write_messages()}};
    return {std::move(layout), std::move(timelines_)};
  }

 private:
  nlohmann::json write_events(int rank, const History& history) {
    nlohmann::json table;
    const auto column = [&](const char* name, const auto& value) {
      table[name] = columns_.write(history.events, value);
    };
    const auto first = [&](const Event& e) -> const Record& {
      return record_at(logs_, {rank, e.first});
    };
    const auto record = [&](const Event& e) -> const Record& {
      return record_at(logs_, {rank, e.record});
    };
    // A receive is described by the message that it got, where it got one.
    const auto data = [&](const Event& e) -> const Record& {
      const std::uint32_t message = matching_.partner({rank, e.record});
      const bool received = record(e).role == Role::receive && message != unmatched;
      return received ? record_at(logs_, matching_.messages[message].send) : record(e);
    };
    const auto found = [&](const Event& e) { return record(e).found_peer >= 0; };
    column("call", [&](const Event& e) { return static_cast<int>(first(e).call); });
    column("begin", [&](const Event& e) { return e.begin - origin_; });
    column("end", [&](const Event& e) { return e.end - origin_; });
    column("inside", [](const Event& e) { return e.inside; });
    column("site", [&](const Event& e) { return numbering_.site(rank, first(e).site); });
    column("peer",
           [&](const Event& e) { return found(e) ? record(e).found_peer : record(e).peer; });
    column("tag", [&](const Event& e) { return found(e) ? record(e).found_tag : record(e).tag; });
    column("bytes", [&](const Event& e) {
      // A receive's own size is only its room.
      const bool has_data = record(e).role != Role::join && !record(e).has(flag::poll) &&
                            data(e).role != Role::receive;
      return has_data ? data(e).bytes : 0;
    });
    column("communicator", [&](const Event& e) {
      return record(e).role == Role::join ? 0 : numbering_.communicator(record(e).communicator);
    });
    column("collective", [&](const Event& e) {
      const bool is_one = record(e).role == Role::collective;
      return is_one ? or_minus_one(matching_.partner({rank, e.record})) : -1;
    });
    column("calls", [](const Event& e) { return std::uint64_t{e.calls}; });
    column("spins", [](const Event& e) { return static_cast<int>(e.spins); });
    const bool counts_work = !log_of(logs_, rank).marked(mark::sees_cores);
    column("work", [&](const Event& e) { return counts_work ? record(e).work : 0; });
    column("finished", [&](const Event& e) {
      const bool is_request = record(e).has(flag::request);
      return is_request ? or_minus_one(history.timeline.completed[e.record]) : -1;
    });
    return table;
  }

  nlohmann::json write_messages() {
    nlohmann::json table;
    const auto column = [&](const char* name, const auto& value) {
      table[name] = columns_.write(matching_.sent_by_program(), value);
    };
    const auto send = [&](const Message& m) -> const Record& { return record_at(logs_, m.send); };
    const auto event = [&](Place place, auto which) {
      const auto [rank, index] = place;
      return index == unmatched ? -1 : or_minus_one((timelines_[rank].*which)[index]);
    };
    column("source", [](const Message& m) { return m.send.rank; });
    column("dest", [](const Message& m) { return m.receive.rank; });
    column("tag", [&](const Message& m) { return send(m).tag; });
    column("bytes", [&](const Message& m) { return send(m).bytes; });
    column("communicator",
           [&](const Message& m) { return numbering_.communicator(send(m).communicator); });
    column("digest", [&](const Message& m) { return send(m).link; });
    column("sent", [&](const Message& m) { return event(m.send, &Timeline::started); });
    column("posted", [&](const Message& m) { return event(m.receive, &Timeline::started); });
    column("received", [&](const Message& m) { return event(m.receive, &Timeline::completed); });
    return table;
  }

  ColumnWriter columns_;
  const Logs& logs_;
  const Matching& matching_;
  const Numbering& numbering_;
  Nanoseconds origin_ = UINT64_MAX;
  Nanoseconds last_moment_ = 0;
  std::vector<Timeline> timelines_;
};

}  // namespace

Tables write_tables(std::ostream& out, const Logs& logs, const Matching& matching,
                    const Numbering& numbering) {
  return TableWriter{out, logs, matching, numbering}.write();
}

}  // namespace mpilab::tracer
