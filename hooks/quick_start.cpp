// MPICH spends much of MPI_Init on network cards, which a job on one host never uses.

#include <cstdlib>
#include <cstring>

/// Runs before main, and leaves a setting of the user's alone.
[[gnu::constructor]] static void skip_device_search() {
  const char* ranks = std::getenv("PMI_SIZE");
  const char* ranks_here = std::getenv("MPI_LOCALNRANKS");
  if (ranks == nullptr || ranks_here == nullptr || std::strcmp(ranks, ranks_here) != 0) return;
  setenv("HWLOC_COMPONENTS", "-linuxio", 0);
  if (std::getenv("UCX_TLS") != nullptr) return;
  setenv("UCX_TLS", "^tcp", 0);
  setenv("UCX_WARN_INVALID_CONFIG", "n", 0);  // or a host with no network warns that it has no TCP
}
