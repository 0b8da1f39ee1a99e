// Prints each node's neighbours on a line, so that mpilab reads a matrix exactly as the labs do.

#include <cstdio>

#include "common/command/errors.hpp"
#include "common/files/network.hpp"

int main(int argc, char** argv) try {
  if (argc != 2) throw mpilab::UsageError("usage: print_network MATRIX");
  const mpilab::Network network = mpilab::read_network(argv[1]);
  for (int node = 0; node < network.nodes; ++node) {
    for (int other = 0; other < network.nodes; ++other) {
      if (network.linked(node, other)) fmt::print("{} ", other);
    }
    fmt::print("\n");
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
