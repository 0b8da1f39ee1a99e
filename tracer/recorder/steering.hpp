// Makes a rank take its messages in an order that --explore has chosen. MPI allows each such order.
#pragma once

#include <deque>
#include <istream>

#include "tracer/log_format.hpp"

namespace mpilab::tracer {

class Steering {
 public:
  /// The numbers are `favoured_after_` and `favoured_`, and then the senders of the wildcards.
  void read(std::istream& order);

  /// The rank of MPI_COMM_WORLD that the next wildcard must match, or `any`.
  [[nodiscard]] int next_sender() const { return senders_.empty() ? any : senders_.front(); }
  void chose(const Record& wildcard);
  void received() { ++received_; }

  /// The one rank whose messages a poll or MPI_Waitany may see for now, or `any`. The others are
  /// only late, since the program may never ask for this one's.
  int favoured();

 private:
  std::deque<int> senders_;
  std::int64_t received_ = 0;
  std::int64_t favoured_after_ = -1;  ///< So many receives.
  int favoured_ = any;
  Nanoseconds deadline_ = 0;
};

}  // namespace mpilab::tracer
