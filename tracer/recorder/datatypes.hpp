// What the recorder knows of each datatype: its signature, and where its bytes lie.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <functional>
#include <unordered_map>
#include <vector>

#include "tracer/recorder/invocation.hpp"
#include "tracer/signature.hpp"

namespace mpilab::tracer {

/// Some bytes: offsets in a datatype, or addresses.
struct Range {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

/// Only so many ranges of a datatype or a buffer are checked, which keeps a call cheap.
inline constexpr std::size_t most_ranges = 256;

/// Joins it to the last one if it can. False once the list is full.
bool add_range(std::vector<Range>& ranges, Range range);

struct Datatype {
  std::int64_t size = 0;
  std::int64_t extent = 0;
  Range bounds;               ///< Of one item's bytes.
  std::vector<Range> ranges;  ///< Empty if they are not known.
  bool has_all_ranges = false;
  Signature signature;
  ListNumber list = 0;
  bool predefined = false;
  bool committed = true;

  /// Adds where `count` items at `base` lie. False if some were left out.
  bool add_ranges(std::vector<Range>& into, std::int64_t base, std::int64_t count) const;
  [[nodiscard]] Range bounds_of(std::int64_t base, std::int64_t count) const;
};

class Datatypes {
 public:
  /// Of one that the tracer did not see made, only the size and extent are known. The result is
  /// good until the datatype is freed, or for such a one until the next call.
  const Datatype& operator[](MPI_Datatype handle);
  [[nodiscard]] Datatype* find(Word handle);
  void add(MPI_Datatype handle, Datatype type);
  void erase(Word handle) { known_.erase(handle); }

 private:
  std::unordered_map<Word, Datatype> known_;
  std::unordered_map<Word, Datatype> strangers_;
};

/// An array of counts or displacements of any width, or one number that stands for them all.
class Numbers {
 public:
  Numbers() = default;
  Numbers(std::integral auto each) : each_{each} {}
  template <std::integral Number>
  Numbers(const Number* array) : array_{array}, is_wide_{sizeof(Number) == sizeof(each_)} {}

  [[nodiscard]] bool is_array() const { return array_ != nullptr; }
  [[nodiscard]] std::int64_t operator[](std::int64_t index) const {
    if (array_ == nullptr) return each_;
    return is_wide_ ? static_cast<const std::int64_t*>(array_)[index]
                    : static_cast<const int*>(array_)[index];
  }

 private:
  const void* array_ = nullptr;
  bool is_wide_ = false;
  std::int64_t each_ = 0;
};

/// The arguments of a buffer.
struct Data {
  const void* address = nullptr;
  std::int64_t count = 0;
  MPI_Datatype type = MPI_DATATYPE_NULL;
};

std::uint64_t bytes_of(const Data& data);
/// Its number in signature.hpp.
std::uint32_t operator_number(Word op);

/// Fills in a new datatype's ranges and signature. It is called only if MPI has made the type.
using Layout = std::function<void(Datatype&)>;

namespace handlers {

enum class Unit : std::uint8_t { items, bytes };

Layout strided(std::int64_t count, std::int64_t length, std::int64_t stride, MPI_Datatype item,
               Unit unit);
Layout indexed(std::int64_t count, Numbers lengths, Numbers places, MPI_Datatype item, Unit unit);
Layout structured(std::int64_t count, Numbers lengths, Numbers places, const MPI_Datatype* items);
Layout subarray(const Invocation& call, int dimensions, Numbers sizes, Numbers lengths,
                Numbers starts, int order, MPI_Datatype item);

int make_type(Invocation& call, const Layout& layout, const MPI_Datatype* made);
int commit_type(Invocation& call, const MPI_Datatype* type);

}  // namespace handlers
}  // namespace mpilab::tracer
