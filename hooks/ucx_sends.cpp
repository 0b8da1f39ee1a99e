// Counts the messages that MPICH 4 hands to UCX, which include those inside a collective call.

#include "ucx_sends.hpp"

#include <dlfcn.h>

#include <cstdint>

mpilab::UcxSends& mpilab::ucx_sends() {
  static UcxSends sends;
  return sends;
}

/// Ours is found first, and calls the real one.
extern "C" [[gnu::visibility("default")]] void* ucp_tag_send_nbx(void* endpoint, const void* data,
                                                                 std::size_t bytes,
                                                                 std::uint64_t tag,
                                                                 const void* parameters) {
  static auto* const real =
      reinterpret_cast<decltype(&ucp_tag_send_nbx)>(dlsym(RTLD_NEXT, "ucp_tag_send_nbx"));
  mpilab::UcxSends& sends = mpilab::ucx_sends();
  sends.last_endpoint = endpoint;
  sends.by_endpoint[endpoint].messages += 1;
  sends.by_endpoint[endpoint].bytes += bytes;
  return real(endpoint, data, bytes, tag, parameters);
}
