// Writes a report's long tables, the events and the messages, for mpilab/trace/tables.py.
//
// A column is an array of the narrowest integers that hold it, in this machine's byte order, so
// that its reader can map it and need not parse it.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <ostream>

#include "tracer/analysis/events.hpp"

namespace mpilab::tracer {

/// The numbers by which the rest of the report knows these.
struct Numbering {
  std::function<int(int rank, std::uint64_t address)> site;
  std::function<int(std::uint64_t id)> communicator;
};

struct Tables {
  /// "events", a table for each rank, and "messages". A table gives each column's name its offset,
  /// its length in bytes, and its type as Python's `struct` spells it.
  nlohmann::json layout;
  std::vector<Timeline> timelines;
};

/// `out` must be at its start.
Tables write_tables(std::ostream& out, const Logs& logs, const Matching& matching,
                    const Numbering& numbering);

}  // namespace mpilab::tracer
