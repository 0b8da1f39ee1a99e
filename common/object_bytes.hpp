#pragma once

// Objects as bytes, in cereal's binary format, which assumes one byte order on all ranks.

#include <cereal/archives/binary.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>
#include <string>
#include <utility>

namespace mpilab {

template <class T>
std::string save_object(const T& object) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(object);
  return std::move(stream).str();
}

template <class T>
void load_object(std::string bytes, T& object) {
  std::istringstream stream(std::move(bytes));
  cereal::BinaryInputArchive{stream}(object);
}

}  // namespace mpilab
