// One rank's clock cannot time a phase. A short send returns before it arrives, and a rank that is
// done early does its waiting in the next phase. Barriers between the phases would add their own
// cost, so the ranks only note their times, and compare them afterwards.

#include "common/mpi/stopwatch.hpp"

#include <algorithm>
#include <chrono>
#include <limits>

#include "common/mpi/trial.hpp"
#include "common/ranks.hpp"

namespace mpilab {
namespace {

/// What to add to MPI_Wtime to get a time that all ranks agree on. Hosts that share no clock are
/// taken to have started together, as they nearly do after a barrier.
double offset_to_shared_clock(MPI_Comm comm, double start) {
  if (has_global_clock()) return 0;
  int on_one_host = ranks_beside_master(comm);
  MPI_Bcast(&on_one_host, 1, MPI_INT, master, comm);
  if (on_one_host < size_of(comm)) return -start;

  // A rank may lose its core between two readings, so the closest of a few pairs is used.
  double offset = 0;
  double closest = std::numeric_limits<double>::infinity();
  for (int attempt = 0; attempt < 3; ++attempt) {
    const double before = MPI_Wtime();
    const std::chrono::duration<double> hosts = std::chrono::steady_clock::now().time_since_epoch();
    const double gap = MPI_Wtime() - before;
    if (gap < closest) {
      closest = gap;
      offset = hosts.count() - before;
    }
  }
  return offset;
}

}  // namespace

void Stopwatch::lap(const std::string& phase) {
  if (!keeps_time_) return;
  const double now = MPI_Wtime();
  const std::size_t index = std::ranges::find(phases_, phase, &Phase::name) - phases_.begin();
  if (index == phases_.size()) phases_.push_back({phase, 0});
  phases_[index].seconds += now - (laps_.empty() ? start_ : laps_.back().end);
  laps_.push_back({index, now});
}

void Stopwatch::stop(MPI_Comm comm, bool all_kept_time) {
  // A rank that went on, into MPI_Finalize above all, would take a core from those still at work.
  MPI_Barrier(comm);
  if (!all_kept_time) return;

  const double offset = offset_to_shared_clock(comm, start_);
  std::vector<double> latest;
  latest.reserve(laps_.size());
  for (const Lap lap : laps_) latest.push_back(lap.end + offset);
  MPI_Allreduce(MPI_IN_PLACE, latest.data(), static_cast<int>(latest.size()), MPI_DOUBLE, MPI_MAX,
                comm);

  for (Phase& phase : phases_) phase.seconds = 0;
  double begin = start_;
  for (std::size_t i = 0; i < laps_.size(); ++i) {
    const double end = std::clamp(latest[i] - offset, begin, laps_.back().end);
    phases_[laps_[i].phase].seconds += end - begin;
    begin = end;
  }
}

}  // namespace mpilab
