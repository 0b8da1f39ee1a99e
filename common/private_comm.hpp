#pragma once

#include <mpi.h>

namespace mpilab {

/// A duplicate of a communicator, so that a library's messages never match its caller's receives.
/// Every rank must make it, and destroy it, at the same point of the program.
class PrivateComm {
 public:
  explicit PrivateComm(MPI_Comm comm) { MPI_Comm_dup(comm, &comm_); }
  PrivateComm(const PrivateComm&) = delete;
  PrivateComm& operator=(const PrivateComm&) = delete;

  ~PrivateComm() {
    // A variable in main outlives MPI_Finalize.
    int finalized = 0;
    MPI_Finalized(&finalized);
    if (finalized == 0) MPI_Comm_free(&comm_);
  }

  MPI_Comm get() const { return comm_; }

 private:
  MPI_Comm comm_ = MPI_COMM_NULL;
};

}  // namespace mpilab
