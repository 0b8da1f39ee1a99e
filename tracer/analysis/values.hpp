// Puts the first values of messages and collectives into words.
#pragma once

#include <string>

#include "tracer/analysis/log_reader.hpp"

namespace mpilab::tracer {

struct Values {
  std::string type;   ///< `6 MPI_INT`
  std::string first;  ///< `3, 1, 4, 1, …`. Empty if the datatype is not known.
};

Values values_in(const RankLog& log, const Glimpse& glimpse);

}  // namespace mpilab::tracer
