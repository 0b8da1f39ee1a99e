#include "tracer/analysis/log_reader.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace mpilab::tracer {
namespace {

/// Opens regular files only: a link could lead anywhere, and a FIFO would block for ever.
class LogFile {
 public:
  explicit LogFile(const std::filesystem::path& path)
      : file_{open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)} {
    struct stat status{};
    if (file_ >= 0 && fstat(file_, &status) == 0 && S_ISREG(status.st_mode)) {
      size_ = static_cast<std::size_t>(status.st_size);
    }
  }
  LogFile(const LogFile&) = delete;
  LogFile& operator=(const LogFile&) = delete;
  ~LogFile() {
    if (file_ >= 0) close(file_);
  }

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Returns how many bytes there were.
  [[nodiscard]] std::size_t read(std::span<std::byte> into, std::size_t offset) const {
    std::size_t filled = 0;
    while (filled < into.size() && offset + filled < size_) {
      const ssize_t got =
          pread(file_, &into[filled], into.size() - filled, static_cast<off_t>(offset + filled));
      if (got <= 0) break;
      filled += static_cast<std::size_t>(got);
    }
    return filled;
  }

 private:
  int file_;
  std::size_t size_ = 0;
};

bool is_valid(const Record& record, std::size_t index, int ranks) {
  const auto is_peer = [&](std::int32_t peer) { return peer >= invalid && peer < ranks; };
  return static_cast<std::size_t>(record.call) < call_names.size() && record.role <= Role::access &&
         is_peer(record.peer) && is_peer(record.found_peer) && record.site != 0 &&
         (record.role != Role::await || record.link < index) &&
         (index > 0 || !record.has(flag::continues));
}

/// Bytes in memory, read as a LogFile is.
struct LogBytes {
  std::span<const std::byte> bytes;

  [[nodiscard]] std::size_t size() const { return bytes.size(); }
  [[nodiscard]] std::size_t read(std::span<std::byte> into, std::size_t offset) const {
    const std::size_t count = std::min(into.size(), bytes.size() - offset);
    std::ranges::copy(bytes.subspan(offset, count), into.begin());
    return count;
  }
};

void read_lists(RankLog& log, const auto& file, std::size_t limit_bytes) {
  std::vector<std::int64_t>& words = log.list_words;
  words.resize(std::min<std::size_t>(log.header.list_words,
                                     std::min(file.size(), limit_bytes) / sizeof(std::int64_t)));
  words.resize(file.read(std::as_writable_bytes(std::span{words}), 0) / sizeof(std::int64_t));
  for (std::size_t at = 0;
       at < words.size() && static_cast<std::size_t>(words[at]) < words.size() - at;
       at += static_cast<std::size_t>(words[at]) + 1) {
    log.list_starts.push_back(at);
  }
}

void read_glimpses(RankLog& log, const LogFile& file, std::size_t limit_bytes) {
  std::vector<Glimpse>& all = log.glimpses;
  all.resize(std::min(file.size(), limit_bytes) / sizeof(Glimpse));
  all.resize(file.read(std::as_writable_bytes(std::span{all}), 0) / sizeof(Glimpse));
  std::erase_if(all, [&](const Glimpse& each) {
    return each.bytes == 0 || each.bytes > each.data.size() || each.record >= log.records.size();
  });
}

RankLog parse(const auto& file, std::size_t limit_bytes, int ranks) {
  const std::size_t size = std::min(file.size(), limit_bytes);
  RankLog log;
  if (file.read(std::as_writable_bytes(std::span{&log.header, 1}), 0) < sizeof(Header) ||
      log.header.magic != log_magic) {
    return {};
  }
  const std::size_t room = (std::max(size, sizeof(Header)) - sizeof(Header)) / sizeof(Record);
  log.records.resize(std::min<std::size_t>({log.header.records, room, INT32_MAX}));
  const std::size_t count =
      file.read(std::as_writable_bytes(std::span{log.records}), sizeof(Header)) / sizeof(Record);
  std::size_t valid = 0;
  while (valid < count && is_valid(log.records[valid], valid, ranks)) ++valid;
  log.records.resize(valid);
  log.present = true;
  log.damaged = valid != log.header.records || (valid == 0 && !log.marked(mark::early));
  return log;
}

}  // namespace

bool RankLog::complete() const {
  const auto bypasses = [](const BlindSpot& spot) { return spot.name.view().starts_with("PMPI_"); };
  return present && !damaged && !marked(mark::truncated | mark::other_threads) &&
         std::ranges::none_of(header.blind_spots, bypasses);
}

std::span<const std::int64_t> RankLog::list(std::uint64_t number) const {
  if (number == 0 || number > list_starts.size()) return {};
  const std::size_t start = list_starts[number - 1];
  return std::span{list_words}.subspan(start + 1, static_cast<std::size_t>(list_words[start]));
}

std::vector<Part> RankLog::parts(const Record& collective) const {
  constexpr std::size_t most_parts = 1024;
  std::vector<Part> all;
  for (auto rest = list(collective.list); rest.size() >= 4 && all.size() < most_parts;
       rest = rest.subspan(4)) {
    all.push_back({rest[0], rest[1], rest[2], rest[3]});
  }
  return all;
}

RecordIndex RankLog::call_of(RecordIndex index) const {
  while (records[index].has(flag::continues)) --index;
  return index;
}

std::span<const Record> RankLog::call_at(RecordIndex first) const {
  std::size_t end = first + 1;
  while (end < records.size() && records[end].has(flag::continues)) ++end;
  return std::span{records}.subspan(first, end - first);
}

RankLog parse_log(std::span<const std::byte> bytes, int ranks, std::span<const std::byte> lists) {
  RankLog log = parse(LogBytes{bytes}, SIZE_MAX, ranks);
  read_lists(log, LogBytes{lists}, SIZE_MAX);
  return log;
}

Logs LogFolder::read() const {
  Logs logs;
  logs.reserve(static_cast<std::size_t>(ranks));
  for (int rank = 0; rank < ranks; ++rank) {
    RankLog& log = logs.emplace_back(parse(LogFile{path / log_name(rank)}, limit_bytes, ranks));
    read_lists(log, LogFile{path / lists_name(rank)}, limit_bytes);
    read_glimpses(log, LogFile{path / values_name(rank)}, limit_bytes);
  }
  return logs;
}

std::optional<Pulse> LogFolder::pulse(int rank) const {
  struct {
    std::uint64_t magic = 0;
    Pulse pulse;
  } start;
  static_assert(offsetof(Header, pulse) == sizeof start.magic);
  const std::size_t got =
      LogFile{path / log_name(rank)}.read(std::as_writable_bytes(std::span{&start, 1}), 0);
  if (got < sizeof start || start.magic != log_magic) return std::nullopt;
  return start.pulse;
}

}  // namespace mpilab::tracer
