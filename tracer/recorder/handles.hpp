// The handles that the program has made and not yet freed.
#pragma once

#include <map>
#include <utility>

#include "tracer/recorder/invocation.hpp"

namespace mpilab::tracer {

enum class Kind : std::uint8_t {
  communicator,
  datatype,
  op,
  group,
  window,
  file,
  request,
  message
};

class Handles {
 public:
  void add(Kind kind, Word handle, Origin origin);
  void erase(Kind kind, Word handle);
  void note_leaks() const;
  /// Freeing sets one variable to null, but a copy of it keeps the old value.
  void check_arguments(const Invocation& call) const;
  /// MPI may have given out any handle again, whether it is live or freed.
  void revive();

 private:
  struct Live {
    Origin origin;
    std::uint64_t revivals = 0;  ///< Before it was made.
  };

  void note_if_freed(const Invocation& call, Kind kind, Word handle) const;

  /// MPI may give out one handle several times, and each must be freed.
  std::multimap<std::pair<Kind, Word>, Live> live_;
  std::map<std::pair<Kind, Word>, Origin> freed_;
  std::uint64_t revivals_ = 0;
};

namespace handlers {

void keep_handle(const Invocation& call, Kind kind, Word handle);
void drop_handle(Kind kind, Word handle);

int make_handle(Invocation& call, Kind kind, const auto* handle) {
  const int result = call();
  if (result == MPI_SUCCESS) keep_handle(call, kind, word(*handle));
  return result;
}

int choose_ranks(Invocation& call, int count, const int* ranks, const MPI_Group* made);

/// For a call that may give out a handle's value again, unseen.
int revive_handles(Invocation& call);

int free_handle(Invocation& call, Kind kind, const auto* handle) {
  if (handle != nullptr) drop_handle(kind, word(*handle));
  return call();
}

}  // namespace handlers
}  // namespace mpilab::tracer
