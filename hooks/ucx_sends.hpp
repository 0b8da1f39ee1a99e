#pragma once

#include <cstddef>
#include <map>

namespace mpilab {

struct Traffic {
  std::size_t messages = 0;
  std::size_t bytes = 0;
};

/// What this process has handed to UCX. Under an MPI other than MPICH 4 it stays empty.
struct UcxSends {
  std::map<void*, Traffic> by_endpoint;
  void* last_endpoint = nullptr;
};

UcxSends& ucx_sends();

}  // namespace mpilab
