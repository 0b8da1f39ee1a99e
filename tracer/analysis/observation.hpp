// Something wrong that shows only in the logs of several ranks. It is reported like a Note.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tracer/analysis/matching.hpp"

namespace mpilab::tracer {

struct Observation {
  std::string kind;
  Place here;
  Place earlier;
  std::map<std::string, std::string> fields;
};

/// Data that does not fit where it goes, in messages and in collectives.
std::vector<Observation> find_mismatches(const Logs& logs, const Matching& matching);
/// The same for one collective, whose ranks made the same call with the same root.
std::vector<Observation> mismatches_in(const Logs& logs, const Collective& collective);

/// Ready sends whose receives need not have been posted by then.
std::vector<Observation> find_hasty_sends(const Logs& logs, const Matching& matching);

/// One-sided accesses that leave their window, or that touch the same bytes at the same time.
std::vector<Observation> find_conflicts(const Logs& logs, const Matching& matching);

}  // namespace mpilab::tracer
