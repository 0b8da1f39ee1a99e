// Writes what the logs show, for mpilab/trace/reading.py: the binary tables of tables.hpp, and then
// a last line of JSON, which has all else.
#pragma once

#include <ostream>

#include "tracer/analysis/log_reader.hpp"

namespace mpilab::tracer {

/// `proven` says that a Watcher saw the deadlock hold. Without it, a deadlock is reported only
/// if the state alone proves it.
void write_report(std::ostream& out, const Logs& logs, bool proven);

}  // namespace mpilab::tracer
