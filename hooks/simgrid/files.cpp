// MPI's files, as real files. SimGrid's own model a disk, and neither read nor write any data.
//
// Ranks take turns within one process, so no access needs a lock. Like stdio, they take no time.
#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "hooks/simgrid/datatypes.hpp"

namespace {

using namespace mpilab::simulator;

struct File {
  int descriptor = -1;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Offset position = 0;  ///< In units.
  // The view: from `start` on, the file is tiles, and this rank sees the `pieces` of each.
  MPI_Offset start = 0;
  MPI_Offset unit = 1;
  MPI_Offset tile_size = 1;
  MPI_Offset tile_extent = 1;
  std::vector<Piece> pieces{{0, 1}};

  [[nodiscard]] MPI_Offset size() const { return lseek(descriptor, 0, SEEK_END); }

  /// Calls `move(data, bytes, place)`, as pread or pwrite, for each stretch. Returns their bytes.
  MPI_Offset through_view(MPI_Offset offset, std::vector<char>& data, auto move) const {
    if (data.empty() || tile_size == 0) return 0;
    if (tile_size == tile_extent) {
      return move(data.data(), std::ssize(data), start + pieces[0].offset + offset * unit);
    }
    MPI_Offset done = 0;
    MPI_Offset skip = offset * unit % tile_size;
    for (MPI_Offset tile = offset * unit / tile_size; done < std::ssize(data); ++tile) {
      for (const Piece& piece : pieces) {
        const MPI_Offset skipped = std::min(skip, piece.bytes);
        const MPI_Offset bytes = std::min(piece.bytes - skipped, std::ssize(data) - done);
        const MPI_Offset place = start + tile * tile_extent + piece.offset + skipped;
        const MPI_Offset moved = bytes > 0 ? move(data.data() + done, bytes, place) : 0;
        skip -= skipped;
        done += std::max<MPI_Offset>(moved, 0);
        if (moved < bytes) return done;
      }
    }
    return done;
  }
};

File& file_of(MPI_File handle) { return *reinterpret_cast<File*>(handle); }

int finish(MPI_Offset bytes, MPI_Status* status) {
  if (status != MPI_STATUS_IGNORE) status->count = static_cast<int>(bytes);
  return bytes < 0 ? MPI_ERR_IO : MPI_SUCCESS;
}

int after_barrier(MPI_File handle, int result) {
  PMPI_Barrier(file_of(handle).comm);
  return result;
}

/// Moves the rank's own position past `count` items, and gives where it was.
MPI_Offset advance(MPI_File handle, int count, MPI_Datatype type) {
  File& file = file_of(handle);
  return std::exchange(file.position, file.position + count * size_of(type) / file.unit);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): SimGrid's names are cryptic.
extern "C" {

int PMPI_File_open(MPI_Comm comm, const char* name, int mode, MPI_Info /*info*/, MPI_File* handle) {
  const int access = (mode & MPI_MODE_RDONLY) != 0 ? O_RDONLY : O_RDWR;
  PMPI_Barrier(comm);
  const int descriptor = open(name, access | ((mode & MPI_MODE_CREATE) != 0 ? O_CREAT : 0), 0666);
  *handle = MPI_FILE_NULL;
  if (descriptor < 0) return MPI_ERR_NO_SUCH_FILE;
  auto* file = new File{.descriptor = descriptor, .comm = comm};
  file->position = (mode & MPI_MODE_APPEND) != 0 ? file->size() : 0;
  *handle = reinterpret_cast<MPI_File>(file);
  return MPI_SUCCESS;
}

int PMPI_File_close(MPI_File* handle) {
  const int result = after_barrier(*handle, MPI_SUCCESS);
  close(file_of(*handle).descriptor);
  delete &file_of(std::exchange(*handle, MPI_FILE_NULL));
  return result;
}

int PMPI_File_delete(const char* name, MPI_Info /*info*/) {
  return unlink(name) == 0 ? MPI_SUCCESS : MPI_ERR_NO_SUCH_FILE;
}

int PMPI_File_sync(MPI_File handle) { return after_barrier(handle, MPI_SUCCESS); }

int PMPI_File_get_size(MPI_File handle, MPI_Offset* size) {
  *size = file_of(handle).size();
  return MPI_SUCCESS;
}

int PMPI_File_set_size(MPI_File handle, MPI_Offset size) {
  const int failed = ftruncate(file_of(handle).descriptor, size);
  return after_barrier(handle, failed != 0 ? MPI_ERR_IO : MPI_SUCCESS);
}

int PMPI_File_set_view(MPI_File handle, MPI_Offset start, MPI_Datatype unit, MPI_Datatype tile,
                       const char* /*representation*/, MPI_Info /*info*/) {
  File& file = file_of(handle);
  file = {file.descriptor, file.comm,      0, start, size_of(unit), size_of(tile),
          extent_of(tile), pieces_of(tile)};
  return MPI_SUCCESS;
}

int PMPI_File_seek(MPI_File handle, MPI_Offset offset, int whence) {
  File& file = file_of(handle);
  const MPI_Offset end = (file.size() - file.start) / file.unit;
  file.position = offset + (whence == MPI_SEEK_CUR   ? file.position
                            : whence == MPI_SEEK_END ? end
                                                     : 0);
  return MPI_SUCCESS;
}

int PMPI_File_get_position(MPI_File handle, MPI_Offset* offset) {
  *offset = file_of(handle).position;
  return MPI_SUCCESS;
}

int PMPI_File_write_at(MPI_File handle, MPI_Offset offset, const void* buffer, int count,
                       MPI_Datatype type, MPI_Status* status) {
  const File& file = file_of(handle);
  std::vector<char> data(static_cast<std::size_t>(count * size_of(type)));
  int packed = 0;
  if (!data.empty()) {
    PMPI_Pack(buffer, count, type, data.data(), static_cast<int>(data.size()), &packed, file.comm);
  }
  const auto write = [&](const char* from, MPI_Offset bytes, MPI_Offset place) {
    return pwrite(file.descriptor, from, static_cast<std::size_t>(bytes), place);
  };
  return finish(file.through_view(offset, data, write), status);
}

int PMPI_File_read_at(MPI_File handle, MPI_Offset offset, void* buffer, int count,
                      MPI_Datatype type, MPI_Status* status) {
  const File& file = file_of(handle);
  std::vector<char> data(static_cast<std::size_t>(count * size_of(type)));
  const auto read = [&](char* into, MPI_Offset bytes, MPI_Offset place) {
    return pread(file.descriptor, into, static_cast<std::size_t>(bytes), place);
  };
  const MPI_Offset bytes = file.through_view(offset, data, read);
  int unpacked = 0;
  if (bytes > 0) {
    PMPI_Unpack(data.data(), static_cast<int>(bytes), &unpacked, buffer,
                static_cast<int>(bytes / size_of(type)), type, file.comm);
  }
  return finish(bytes, status);
}

// The other three forms of each: at the rank's own position, collective, and both.
#define OTHER_FORMS(verb, Buffer)                                                             \
  int PMPI_File_##verb(MPI_File handle, Buffer buffer, int count, MPI_Datatype type,          \
                       MPI_Status* status) {                                                  \
    return PMPI_File_##verb##_at(handle, advance(handle, count, type), buffer, count, type,   \
                                 status);                                                     \
  }                                                                                           \
  int PMPI_File_##verb##_at_all(MPI_File handle, MPI_Offset offset, Buffer buffer, int count, \
                                MPI_Datatype type, MPI_Status* status) {                      \
    return after_barrier(handle,                                                              \
                         PMPI_File_##verb##_at(handle, offset, buffer, count, type, status)); \
  }                                                                                           \
  int PMPI_File_##verb##_all(MPI_File handle, Buffer buffer, int count, MPI_Datatype type,    \
                             MPI_Status* status) {                                            \
    return after_barrier(handle, PMPI_File_##verb(handle, buffer, count, type, status));      \
  }
OTHER_FORMS(read, void*)
OTHER_FORMS(write, const void*)

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
