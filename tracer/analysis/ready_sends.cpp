#include <algorithm>
#include <set>

#include "tracer/analysis/causality.hpp"
#include "tracer/analysis/observation.hpp"

namespace mpilab::tracer {

std::vector<Observation> find_hasty_sends(const Logs& logs, const Matching& matching) {
  std::map<int, std::vector<const Message*>> by_receiver;
  for (const Message& message : matching.sent_by_program()) {
    const Call call = record_at(logs, message.send).call;
    if ((call == Call::Rsend || call == Call::Irsend) && message.receive.index != unmatched) {
      by_receiver[message.receive.rank].push_back(&message);
    }
  }
  if (by_receiver.empty() || !std::ranges::all_of(logs, &RankLog::complete)) return {};
  const Causality causality{logs, matching};
  std::size_t passes = causality.affordable_passes();
  std::vector<Observation> found;
  std::set<std::pair<int, std::uint64_t>> lines;
  for (auto each = by_receiver.begin(); each != by_receiver.end() && passes-- > 0; ++each) {
    const Causality::Values progress = causality.progress_of(each->first);
    for (const Message* message : each->second) {
      const auto [send, receive] = *message;
      const RecordIndex posted = log_of(logs, receive.rank).call_of(receive.index);
      if (progress[send.rank][send.index] < Causality::entered(posted) &&
          lines.emplace(send.rank, std::uint64_t{record_at(logs, send).site}).second) {
        found.push_back({"hasty-send", send, receive, {}});
      }
    }
  }
  return found;
}

}  // namespace mpilab::tracer
