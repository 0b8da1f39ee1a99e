// Makes the ranks of an object collective fail together, where they would otherwise hang.
// Every rank makes the same MPI calls here whatever its arguments, so these always match.

#include <exception>
#include <iomanip>
#include <optional>
#include <sstream>

#include "common/object_transport.hpp"
#include "common/ranks.hpp"

namespace mpilab::transport {
namespace {

std::string text_from(MPI_Comm comm, int source, std::string text) {
  int length = static_cast<int>(text.size());
  MPI_Bcast(&length, 1, MPI_INT, source, comm);
  text.resize(length);
  MPI_Bcast(text.data(), length, MPI_CHAR, source, comm);
  return text;
}

std::optional<int> lowest_rank_where(MPI_Comm comm, bool condition) {
  int lowest = condition ? rank_in(comm) : size_of(comm);
  MPI_Allreduce(MPI_IN_PLACE, &lowest, 1, MPI_INT, MPI_MIN, comm);
  return lowest < size_of(comm) ? std::optional(lowest) : std::nullopt;
}

std::string describe(const Label& label) {
  std::ostringstream text;
  text << std::quoted(label.operation) << " in " << std::quoted(label.context);
  return text.str();
}

std::string describe(const Call& call) {
  return std::string(call.collective) + " " + describe(call.label) + " with root " +
         std::to_string(call.root) + (call.routing == Routing::chain ? " by chain" : "");
}

}  // namespace

void agree(MPI_Comm comm, const Call& call) {
  const std::string mine = describe(call);
  const std::string typed = mine + " of " + std::string(call.type);
  if (const auto other = lowest_rank_where(comm, typed != text_from(comm, master, typed))) {
    const std::string masters = text_from(comm, master, mine);
    const std::string others = text_from(comm, *other, mine);
    throw CollectiveError("the ranks disagree: rank 0 calls " + masters + ", but rank " +
                          std::to_string(*other) + " calls " +
                          (others == masters ? "it on another type" : others));
  }
  if (call.root < 0 || call.root >= size_of(comm)) {
    throw CollectiveError(mine + ": the root must be from 0 to " +
                          std::to_string(size_of(comm) - 1));
  }
}

void together(MPI_Comm comm, const Label& label, const std::function<void()>& step) {
  std::optional<std::string> failure;
  try {
    step();
  } catch (const std::exception& error) {
    failure = error.what();
  } catch (...) {
    failure = "an exception that is not a std::exception";
  }
  if (const auto failed = lowest_rank_where(comm, failure.has_value())) {
    throw CollectiveError(describe(label) + " failed on rank " + std::to_string(*failed) + ": " +
                          text_from(comm, *failed, failure.value_or("")));
  }
}

}  // namespace mpilab::transport
