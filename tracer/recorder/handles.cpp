#include "tracer/recorder/handles.hpp"

#include <algorithm>
#include <array>

#include "tracer/recorder/recorder.hpp"

namespace mpilab::tracer {
namespace {

constexpr std::array kind_names{"communicator", "datatype", "operator", "group",
                                "window",       "file",     "request",  "message"};
/// How wrappers/generate.py marks the parameters of the first kinds.
constexpr std::string_view kind_letters = "CTOGW";
constexpr std::size_t most_freed = 1024;

}  // namespace

void Handles::add(Kind kind, Word handle, Origin origin) {
  live_.emplace(std::pair{kind, handle}, Live{origin, revivals_});
  freed_.erase({kind, handle});
}

void Handles::erase(Kind kind, Word handle) {
  const Invocation* call = recorder()->current;
  const auto [first, last] = live_.equal_range({kind, handle});
  if (first == last) {
    if (call != nullptr) note_if_freed(*call, kind, handle);
    return;
  }
  const bool is_last_use = std::next(first) == last && first->second.revivals == revivals_;
  if (call != nullptr && kind <= Kind::window && is_last_use) {
    if (freed_.size() == most_freed) freed_.clear();
    freed_[{kind, handle}] = call->origin();
  }
  live_.erase(std::prev(last));
}

void Handles::revive() {
  freed_.clear();
  ++revivals_;
}

void Handles::note_if_freed(const Invocation& call, Kind kind, Word handle) const {
  if (const auto found = freed_.find({kind, handle}); found != freed_.end() && call.recorded) {
    call.note("freed-handle", {{"what", kind_names.at(static_cast<std::size_t>(kind))}},
              found->second);
  }
}

void Handles::check_arguments(const Invocation& call) const {
  if (freed_.empty()) return;
  call.each_argument([&](std::string_view parameter, Word value) {
    if (const std::size_t kind = kind_letters.find(parameter.front()); kind < kind_letters.size()) {
      note_if_freed(call, static_cast<Kind>(kind), value);
    }
  });
}

void Handles::note_leaks() const {
  std::map<std::tuple<Kind, std::uint64_t, std::string_view>, int> counts;
  for (const auto& [key, live] : live_) {
    ++counts[{key.first, live.origin.site, live.origin.function->name}];
  }
  for (const auto& [key, count] : counts) {
    const auto& [kind, site, call] = key;
    note("leak", {site}, {},
         {{"call", call},
          {"what", kind_names.at(static_cast<std::size_t>(kind))},
          {"count", count}});
  }
}

void handlers::keep_handle(const Invocation& call, Kind kind, Word handle) {
  if (kind != Kind::group || (handle != word(MPI_GROUP_EMPTY) && handle != word(MPI_GROUP_NULL))) {
    recorder()->handles.add(kind, handle, call.origin());
  }
}

int handlers::revive_handles(Invocation& call) {
  recorder()->handles.revive();
  return call();
}

// MPICH does not check that they differ.
int handlers::choose_ranks(Invocation& call, int count, const int* ranks, const MPI_Group* made) {
  std::vector<int> sorted(ranks, ranks + (ranks != nullptr ? std::max(count, 0) : 0));
  std::ranges::sort(sorted);
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
    call.note("rank-twice", {{"twice", *twice}});
  }
  return make_handle(call, Kind::group, made);
}

/// MPI may give the handle to something else.
void handlers::drop_handle(Kind kind, Word handle) {
  Recorder* self = recorder();
  if (self == nullptr || !self->is_own_thread()) return;
  self->handles.erase(kind, handle);
  if (kind == Kind::communicator) self->requests.finish_barriers(handle);
  if (kind == Kind::datatype) self->datatypes.erase(handle);
  if (kind == Kind::communicator || kind == Kind::file) self->by_handle.erase({kind, handle});
}

}  // namespace mpilab::tracer
