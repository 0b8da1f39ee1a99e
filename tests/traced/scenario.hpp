// A test program is a table of scenarios. Its first argument picks one.
#pragma once

#include <mpi.h>

#include <map>
#include <string_view>

inline int rank = 0;
inline int size = 0;

inline void send(int dest, int tag = 0, int value = 0, MPI_Comm comm = MPI_COMM_WORLD) {
  MPI_Send(&value, 1, MPI_INT, dest, tag, comm);
}

inline int receive(int source, int tag = MPI_ANY_TAG, MPI_Comm comm = MPI_COMM_WORLD) {
  int value = 0;
  MPI_Recv(&value, 1, MPI_INT, source, tag, comm, MPI_STATUS_IGNORE);
  return value;
}

inline void swap_with(int dest, int source, int value) {
  MPI_Sendrecv_replace(&value, 1, MPI_INT, dest, 0, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

inline int play(int argc, char** argv, const std::map<std::string_view, void (*)()>& scenarios) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  scenarios.at(argv[1])();
  return MPI_Finalize();
}
