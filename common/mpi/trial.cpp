#include "common/mpi/trial.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <exception>
#include <new>
#include <string_view>

#include "common/command/errors.hpp"
#include "common/mpi/session.hpp"

namespace mpilab {
namespace {

constexpr std::size_t word_bytes = sizeof(std::uint64_t);

/// SplitMix64's finaliser.
std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

}  // namespace

// It asks the operating system, because a simulator's MPI would name hosts that share one memory.
int ranks_beside_master(MPI_Comm comm) {
  std::array<char, 256> mine{};
  gethostname(mine.data(), mine.size() - 1);
  auto masters = mine;
  MPI_Bcast(masters.data(), masters.size(), MPI_CHAR, master, comm);
  const int beside = mine == masters ? 1 : 0;
  int count = 0;
  MPI_Reduce(&beside, &count, 1, MPI_INT, MPI_SUM, master, comm);
  return count;
}

bool has_global_clock() {
  int* is_global = nullptr;
  int is_set = 0;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_WTIME_IS_GLOBAL, static_cast<void*>(&is_global), &is_set);
  return is_set != 0 && *is_global != 0;
}

Buffer<std::byte> allocate_on_every_rank(MPI_Comm comm, std::size_t bytes) {
  const std::size_t ranks = ranks_beside_master(comm);
  on_master(comm, [&] {
    require_memory(bytes > SIZE_MAX / ranks ? SIZE_MAX : bytes * ranks,
                   fmt::format("a buffer of {} bytes on each rank of this machine", bytes));
  });
  Buffer<std::byte> buffer;
  on_every_rank(comm, [&] {
    try {
      buffer = Buffer<std::byte>(bytes);
    } catch (const std::bad_alloc&) {
      throw InputError("rank {} has not enough memory for {} bytes", rank_in(comm), bytes);
    }
  });
  return buffer;
}

void on_every_rank(MPI_Comm comm, const std::function<void()>& step) {
  std::exception_ptr error;
  try {
    step();
  } catch (const InputError&) {
    error = std::current_exception();
  }
  fail_together(comm, error != nullptr, [&] { std::rethrow_exception(error); });
}

void fail_together(MPI_Comm comm, bool failed, const std::function<void()>& refuse) {
  int first_failed = failed ? rank_in(comm) : size_of(comm);
  MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, comm);
  if (first_failed == rank_in(comm)) refuse();
  if (first_failed < size_of(comm)) throw FailedElsewhere{};
}

std::uint64_t Pattern::word(std::size_t offset) const { return mix(mix(key_ + 1) + offset); }

void Pattern::write(std::span<std::byte> bytes) const {
  for (std::size_t offset = 0; offset < bytes.size(); offset += word_bytes) {
    const std::uint64_t value = word(offset);
    std::memcpy(&bytes[offset], &value, std::min(word_bytes, bytes.size() - offset));
  }
}

void Pattern::write_opposite(std::span<std::byte> bytes) const {
  write(bytes);
  for (std::byte& byte : bytes) byte = ~byte;
}

std::size_t Pattern::first_mismatch(std::span<const std::byte> bytes) const {
  for (std::size_t offset = 0; offset < bytes.size(); offset += word_bytes) {
    const std::uint64_t value = word(offset);
    const auto right = std::as_bytes(std::span(&value, 1));
    const auto found = bytes.subspan(offset, std::min(word_bytes, bytes.size() - offset));
    const auto wrong = std::ranges::mismatch(found, right).in1;
    if (wrong != found.end()) return offset + (wrong - found.begin());
  }
  return bytes.size();
}

double time_collective(MPI_Comm comm, const std::function<void()>& collective) {
  MPI_Barrier(comm);
  const double start = MPI_Wtime();
  collective();
  const double finish = MPI_Wtime();

  // Ranks leave a barrier at different times, and that skew is not the collective's cost.
  const std::array<double, 3> mine{start, finish, finish - start};
  std::array<double, 3> largest{};
  MPI_Reduce(mine.data(), largest.data(), 3, MPI_DOUBLE, MPI_MAX, master, comm);
  MPI_Barrier(comm);  // or a rank that went on would take a core from one that is still timed
  const auto [last_start, last_finish, longest] = largest;
  return has_global_clock() ? last_finish - last_start : longest;
}

}  // namespace mpilab
