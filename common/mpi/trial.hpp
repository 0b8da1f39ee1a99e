#pragma once

// What the labs on collectives share: room for the data, bytes that can be checked, and a clock.

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "common/tuning/buffer.hpp"

namespace mpilab {

/// How many ranks run on the master's host. Only the master gets the answer.
int ranks_beside_master(MPI_Comm comm);

/// Whether MPI_Wtime is one clock for all ranks, as it is in the simulator.
bool has_global_clock();

/// Gives every rank `bytes`. If the ranks that share a machine cannot all have that many, they
/// end together with one InputError.
Buffer<std::byte> allocate_on_every_rank(MPI_Comm comm, std::size_t bytes);

/// Runs `step` on every rank. If it throws InputError on any, the lowest of them reports it and
/// all end together.
void on_every_rank(MPI_Comm comm, const std::function<void()>& step);

/// If any rank has `failed`, the lowest of them calls `refuse`, which throws its InputError, and
/// all end together.
void fail_together(MPI_Comm comm, bool failed, const std::function<void()>& refuse);

/// A sequence of bytes that depends on a key and on each byte's position.
class Pattern {
 public:
  explicit Pattern(std::uint64_t key) : key_(key) {}

  void write(std::span<std::byte> bytes) const;
  /// Makes every byte wrong, so that one that is never delivered cannot pass by luck.
  void write_opposite(std::span<std::byte> bytes) const;
  /// The position of the first wrong byte, or the size if there is none.
  std::size_t first_mismatch(std::span<const std::byte> bytes) const;

 private:
  std::uint64_t word(std::size_t offset) const;

  std::uint64_t key_;
};

/// The seconds that `collective` takes, on the master. With one clock for all ranks, that is from
/// the last start to the last finish; otherwise it is the longest that any rank took.
double time_collective(MPI_Comm comm, const std::function<void()>& collective);

}  // namespace mpilab
