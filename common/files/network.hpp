#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace mpilab {

constexpr int max_network_nodes = 4096;
constexpr std::size_t max_matrix_bytes = std::size_t{128} << 20;

/// A connected, undirected network.
struct Network {
  int nodes = 0;
  std::vector<std::uint8_t> links;  // row by row: 1 for neighbours, 0 on the diagonal
  std::optional<int> initiator;     // from a line "initiator X"

  bool linked(int a, int b) const { return links[std::size_t(a) * nodes + b] != 0; }
};

/// Reads an adjacency matrix in the forms that docs/formats.md lists. Throws InputError.
/// `start`, if it is one of the nodes, takes the place of the file's initiator.
Network parse_network(std::string_view bytes, const std::string& name,
                      std::optional<int> start = {});
Network read_network(const std::string& path, std::optional<int> start = {});

}  // namespace mpilab
