#include "common/tuning/own_reading.hpp"

#include <cstdint>
#include <optional>

#include "common/command/errors.hpp"
#include "common/mpi/trial.hpp"
#include "common/ranks.hpp"

namespace mpilab {
namespace {

constexpr const char* same_file_advice =
    "--read own needs the same file on every host, so copy it there or use --read scatter";

WindowedFile open_on_every_rank(MPI_Comm comm, const std::string& path) {
  const int rank = rank_in(comm);
  std::optional<WindowedFile> opened;
  on_every_rank(comm, [&] {
    try {
      opened.emplace(path);
    } catch (const InputError& error) {
      if (rank == master) throw;
      throw InputError("rank {}: {}; {}", rank, error.what(), same_file_advice);
    }
  });
  const WindowedFile& file = opened.value();  // NOLINT(bugprone-unchecked-optional-access)

  std::uint64_t masters_size = file.size();
  MPI_Bcast(&masters_size, 1, MPI_UINT64_T, master, comm);
  on_every_rank(comm, [&] {
    if (file.size() == masters_size) return;
    throw InputError("{}: it has {} bytes on rank {} but {} on rank {}; {}", path, masters_size,
                     master, file.size(), rank, same_file_advice);
  });
  return file;
}

}  // namespace

OwnReading::OwnReading(MPI_Comm comm, const std::string& path)
    : comm_(comm), file_(open_on_every_rank(comm, path)) {}

void OwnReading::run(Range whole, Stopwatch& stopwatch,
                     const std::function<void(Range share)>& count) {
  try {
    count(even_part(whole.size(), size_of(comm_), rank_in(comm_)).shifted(whole.begin));
  } catch (const InputError&) {
    error_ = std::current_exception();
  }
  stopwatch.lap(phase);
}

void OwnReading::finish() const {
  fail_together(comm_, error_ != nullptr, [&] { std::rethrow_exception(error_); });
}

}  // namespace mpilab
