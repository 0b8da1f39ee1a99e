#include "common/tuning/buffer.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <new>

#include "common/command/errors.hpp"

namespace mpilab {
namespace {

const auto page_size = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));

std::size_t megabytes(std::size_t bytes) { return bytes / 1'000'000; }

}  // namespace

void require_memory(std::size_t bytes, std::string_view what) {
  rlimit address_space{};
  getrlimit(RLIMIT_AS, &address_space);
  const auto installed = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * page_size;
  const std::size_t limit = std::min<std::size_t>(installed, address_space.rlim_cur);
  if (bytes > limit) {
    throw InputError("{} needs {} MB of memory, and the limit here is {} MB", what,
                     megabytes(bytes), megabytes(limit));
  }
}

void Unmap::operator()(void* start) const { munmap(start, bytes); }

Pages allocate_pages(std::size_t bytes) {
  if (bytes == 0) return {nullptr, Unmap{0}};
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  madvise(start, bytes, MADV_HUGEPAGE);
  for (std::size_t offset = 0; offset < bytes; offset += page_size) {
    static_cast<volatile char*>(start)[offset] = 0;
  }
  return {start, Unmap{bytes}};
}

}  // namespace mpilab
