#include <algorithm>
#include <map>
#include <tuple>

#include "checker.hpp"

namespace mpilab {

std::vector<Transfer> all_transfers(const Plan& plan, int ranks) {
  std::vector<Transfer> transfers;
  for (int rank = 0; rank < ranks; ++rank) {
    for (const Step& step : plan(rank).steps) {
      for (const Message& send : step.sends) {
        transfers.push_back({step.number, rank, send.peer, send.way, send.bytes});
      }
    }
  }
  std::ranges::stable_sort(transfers, {}, &Transfer::step);
  return transfers;
}

Traffic measure_traffic(const Topology& topology, const std::vector<Transfer>& transfers) {
  struct Use {
    int messages = 0;
    std::size_t bytes = 0;
  };
  Traffic traffic;
  traffic.cost.messages = transfers.size();
  for (auto next = transfers.begin(); next != transfers.end();) {
    std::map<std::tuple<int, int, Way>, Use> links;
    std::map<int, int> sent;
    std::map<int, int> received;
    std::size_t busiest = 0;
    const int step = next->step;
    for (; next != transfers.end() && next->step == step; ++next) {
      const std::vector<Hop> path = route(topology, next->source, next->dest, next->way);
      for (const Hop& hop : path) {
        Use& use = links[{hop.from, hop.to, hop.way}];
        traffic.most_on_a_link = std::max(traffic.most_on_a_link, ++use.messages);
        busiest = std::max(busiest, use.bytes += next->bytes);
      }
      traffic.longest_route = std::max(traffic.longest_route, path.size());
      traffic.most_at_a_port =
          std::max({traffic.most_at_a_port, ++sent[next->source], ++received[next->dest]});
    }
    traffic.cost.rounds = step + 1;
    traffic.cost.load += busiest;
  }
  return traffic;
}

}  // namespace mpilab
