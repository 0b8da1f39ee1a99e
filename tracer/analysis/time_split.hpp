// Where a run's time went, for mpilab/trace/time_split.py. Times are those of retiming.hpp.
//
// Going back from a call, and crossing to the rank that it waited for at each wait, gives the chain
// of work and transfers that held the call up. A wait is charged to the end of that chain, without
// any work of a late rank that the rank which waited for it has done too. The chain that leads to
// the end of the run is the critical path.
#pragma once

#include "tracer/analysis/tables.hpp"

namespace mpilab::tracer {

/// Null unless every rank ran to MPI_Finalize.
nlohmann::json split_time(const Logs& logs, const Matching& matching, const Numbering& numbering);

}  // namespace mpilab::tracer
