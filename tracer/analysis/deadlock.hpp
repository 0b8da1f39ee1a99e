// Decides from one snapshot of the logs which ranks can never go on.
//
// A rank that is not waiting is live. A waiting rank becomes live when the ranks that could give
// it what it needs are live. Those left over when nothing more changes are deadlocked.
#pragma once

#include <vector>

#include "tracer/analysis/matching.hpp"

namespace mpilab::tracer {

/// An operation that a rank waits for and that nothing in the logs completes.
struct Need {
  RecordIndex operation = 0;
  std::vector<int> peers;  ///< The ranks that have yet to act.
};

struct Wait {
  int rank = 0;
  RecordIndex call = 0;
  bool polling = false;
  std::vector<Need> needs;
};

/// What must be seen before a snapshot's deadlock is believed.
enum class Proof : std::uint8_t {
  state,     ///< Only that the snapshot was whole.
  idleness,  ///< That the ranks ran and stayed put: MPI may buffer a send or let a collective go.
  patience,  ///< That too, for much longer: the logs leave something open.
};

struct Diagnosis {
  std::vector<Wait> waits;      ///< Of every rank that waits, deadlocked or not.
  std::vector<int> deadlocked;  ///< Empty if any log is incomplete.
  Proof proof = Proof::state;
  bool others_run = false;  ///< Some rank is neither deadlocked nor finished.
};

Diagnosis diagnose(const Logs& logs, const Matching& matching);

}  // namespace mpilab::tracer
