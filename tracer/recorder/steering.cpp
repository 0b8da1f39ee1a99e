#include "tracer/recorder/steering.hpp"

#include <iterator>

#include "tracer/recorder/host.hpp"

namespace mpilab::tracer {

void Steering::read(std::istream& order) {
  order >> favoured_after_ >> favoured_;
  senders_.assign(std::istream_iterator<int>{order}, {});
}

void Steering::chose(const Record& wildcard) {
  if (wildcard.is_wildcard() && !senders_.empty()) senders_.pop_front();
}

// The watcher takes half a second to believe that a polling loop is stuck.
int Steering::favoured() {
  constexpr Nanoseconds longest_delay = 400'000'000;
  if (received_ != favoured_after_) return any;
  if (deadline_ == 0) deadline_ = host::now() + longest_delay;
  return host::now() < deadline_ ? favoured_ : any;
}

}  // namespace mpilab::tracer
