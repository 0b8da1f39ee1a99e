#include "tracer/recorder/datatypes.hpp"

#include <array>

#include "tracer/recorder/recorder.hpp"

namespace mpilab::tracer {
namespace {

constexpr std::size_t most_runs = 256;

/// The datatypes of MPI_MINLOC and MPI_MAXLOC, each a value and an index.
struct Pair {
  std::string_view name;
  std::string_view value;
  std::string_view index;
};
constexpr auto pairs = std::to_array<Pair>({{"MPI_2INT", "MPI_INT", "MPI_INT"},
                                            {"MPI_SHORT_INT", "MPI_SHORT", "MPI_INT"},
                                            {"MPI_LONG_INT", "MPI_LONG", "MPI_INT"},
                                            {"MPI_FLOAT_INT", "MPI_FLOAT", "MPI_INT"},
                                            {"MPI_DOUBLE_INT", "MPI_DOUBLE", "MPI_INT"},
                                            {"MPI_LONG_DOUBLE_INT", "MPI_LONG_DOUBLE", "MPI_INT"}});

std::int64_t basic_named(std::string_view name) {
  return std::ranges::find(basics, name, &Basic::name) - basics.begin();
}

void add_run(Signature& signature, const Run& run) {
  if (!signature.empty() && signature.back().basic == run.basic) {
    signature.back().count += run.count;
  } else {
    signature.push_back(run);
  }
}

/// False if MPI does not know the handle. The call that was given it then fails by itself.
bool measure(MPI_Datatype handle, Datatype& type) {
  MPI_Count size = 0;
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
  if (handle == MPI_DATATYPE_NULL || word(handle) == 0) return false;
  recorder()->asking = true;
  const bool is_valid = PMPI_Type_size_x(handle, &size) == MPI_SUCCESS;
  recorder()->asking = false;
  if (!is_valid) return false;
  type.size = size;
  PMPI_Type_get_extent(handle, &lower, &extent);
  type.extent = extent;
  PMPI_Type_get_true_extent(handle, &lower, &extent);
  type.bounds = {lower, lower + extent};
  return true;
}

/// Which datatypes an MPI predefines varies, but their names do not.
void describe_predefined(MPI_Datatype handle, Datatype& type) {
  std::array<char, MPI_MAX_OBJECT_NAME> letters{};
  int length = 0;
  PMPI_Type_get_name(handle, letters.data(), &length);
  const std::string_view name = letters.data();
  constexpr std::int64_t index_size = sizeof(int);
  if (basic_named(name) < std::ssize(basics) && type.size > 0) {
    type.signature = {{basic_named(name), type.size, 1}};
    type.ranges = {type.bounds};
  } else if (const auto* pair = std::ranges::find(pairs, name, &Pair::name); pair != pairs.end()) {
    const std::int64_t value_size = type.size - index_size;
    const std::int64_t index_at = std::max(value_size, index_size);
    add_run(type.signature, {basic_named(pair->value), value_size, 1});
    add_run(type.signature, {basic_named(pair->index), index_size, 1});
    add_range(type.ranges, {0, value_size});
    add_range(type.ranges, {index_at, index_at + index_size});
  }
  type.has_all_ranges = type.predefined = !type.signature.empty();
}

/// `place(n, item)` gives the offset of the nth block, which has `lengths[n]` items.
Layout blocks_of(MPI_Datatype handle, std::int64_t count, Numbers lengths, auto place) {
  return [=](Datatype& made) {
    const Datatype& item = recorder()->datatypes[handle];
    made.signature = item.signature;
    made.has_all_ranges = count > 0;
    for (std::int64_t nth = 0; nth < count && made.has_all_ranges; ++nth) {
      made.has_all_ranges = item.add_ranges(made.ranges, place(nth, item), lengths[nth]);
    }
  };
}

/// False if the result is too long to keep, or not known.
bool add_runs(Signature& signature, const Signature& item, std::int64_t count) {
  if (item.size() == 1) {
    add_run(signature, {item[0].basic, item[0].size, item[0].count * count});
    return true;
  }
  for (; count > 0 && !item.empty() && signature.size() <= most_runs; --count) {
    for (const Run& run : item) add_run(signature, run);
  }
  return count == 0;
}

}  // namespace

bool add_range(std::vector<Range>& ranges, Range range) {
  if (!ranges.empty() && ranges.back().end == range.begin) {
    ranges.back().end = range.end;
  } else if (ranges.size() < most_ranges) {
    ranges.push_back(range);
  } else {
    return false;
  }
  return true;
}

bool Datatype::add_ranges(std::vector<Range>& into, std::int64_t base, std::int64_t count) const {
  if (count <= 0 || size == 0) return true;
  if (ranges.size() == 1 && ranges[0].end - ranges[0].begin == extent) {
    return add_range(into, {base + ranges[0].begin, base + ranges[0].begin + count * extent});
  }
  for (std::int64_t nth = 0; nth < count && (nth == 0 || has_all_ranges); ++nth, base += extent) {
    for (const Range& range : ranges) {
      if (!add_range(into, {base + range.begin, base + range.end})) return false;
    }
  }
  return has_all_ranges;
}

Range Datatype::bounds_of(std::int64_t base, std::int64_t count) const {
  const std::int64_t last = (count - 1) * extent;
  return {base + bounds.begin + std::min<std::int64_t>(last, 0),
          base + bounds.end + std::max<std::int64_t>(last, 0)};
}

Datatype* Datatypes::find(Word handle) {
  const auto found = known_.find(handle);
  return found == known_.end() ? nullptr : &found->second;
}

void Datatypes::add(MPI_Datatype handle, Datatype type) {
  type.list = recorder()->log.list_of(type.signature);
  known_[word(handle)] = std::move(type);
}

const Datatype& Datatypes::operator[](MPI_Datatype handle) {
  if (const Datatype* known = find(word(handle))) return *known;
  Datatype type;
  if (measure(handle, type)) describe_predefined(handle, type);
  if (!type.predefined) return strangers_[word(handle)] = type;
  add(handle, type);
  return known_[word(handle)];
}

std::uint64_t bytes_of(const Data& data) {
  if (data.count <= 0) return 0;
  return static_cast<std::uint64_t>(data.count) *
         static_cast<std::uint64_t>(recorder()->datatypes[data.type].size);
}

std::uint32_t operator_number(Word op) {
  const std::array<MPI_Op, operator_names.size()> all{
      MPI_OP_NULL, MPI_OP_NULL, MPI_MAX, MPI_MIN, MPI_MAXLOC, MPI_MINLOC, MPI_SUM,     MPI_PROD,
      MPI_LAND,    MPI_BAND,    MPI_LOR, MPI_BOR, MPI_LXOR,   MPI_BXOR,   MPI_REPLACE, MPI_NO_OP};
  const auto* found = std::ranges::find(all, op, word<MPI_Op>);
  return found == all.end() ? 1 : static_cast<std::uint32_t>(found - all.begin());
}

namespace handlers {

Layout strided(std::int64_t count, std::int64_t length, std::int64_t stride, MPI_Datatype item,
               Unit unit) {
  return blocks_of(item, count, length, [=](std::int64_t nth, const Datatype& type) {
    return nth * stride * (unit == Unit::items ? type.extent : 1);
  });
}

Layout indexed(std::int64_t count, Numbers lengths, Numbers places, MPI_Datatype item, Unit unit) {
  return blocks_of(item, count, lengths, [=](std::int64_t nth, const Datatype& type) {
    return places[nth] * (unit == Unit::items ? type.extent : 1);
  });
}

Layout structured(std::int64_t count, Numbers lengths, Numbers places, const MPI_Datatype* items) {
  return [=](Datatype& made) {
    bool has_signature = true;
    made.has_all_ranges = true;
    for (std::int64_t nth = 0; nth < count; ++nth) {
      if (bytes_of({nullptr, lengths[nth], items[nth]}) == 0) continue;
      const Datatype& item = recorder()->datatypes[items[nth]];
      made.has_all_ranges =
          made.has_all_ranges && item.add_ranges(made.ranges, places[nth], lengths[nth]);
      has_signature = has_signature && add_runs(made.signature, item.signature, lengths[nth]);
    }
    if (!has_signature || made.signature.size() > most_runs) made.signature.clear();
  };
}

Layout subarray(const Invocation& call, int dimensions, Numbers sizes, Numbers lengths,
                Numbers starts, int order, MPI_Datatype item) {
  const auto axis = [=](int nth) { return order == MPI_ORDER_C ? dimensions - 1 - nth : nth; };
  const auto place = [=](std::int64_t row, const Datatype& type) {
    std::int64_t offset = starts[axis(0)];
    std::int64_t stride = 1;
    for (int nth = 1; nth < dimensions; row /= lengths[axis(nth++)]) {
      stride *= sizes[axis(nth - 1)];
      offset += (starts[axis(nth)] + row % lengths[axis(nth)]) * stride;
    }
    return offset * type.extent;
  };
  return [=, &call](Datatype& made) {
    for (int nth = 0; nth < dimensions; ++nth) {
      if (starts[nth] >= 0 && starts[nth] + lengths[nth] <= sizes[nth]) continue;
      call.note("bad-subarray", {{"dimension", nth},
                                 {"start", starts[nth]},
                                 {"length", lengths[nth]},
                                 {"size", sizes[nth]}});
    }
    std::int64_t rows = 1;
    for (int nth = 1; nth < dimensions; ++nth) rows *= lengths[axis(nth)];
    if (dimensions > 0) blocks_of(item, rows, lengths[axis(0)], place)(made);
  };
}

int make_type(Invocation& call, const Layout& layout, const MPI_Datatype* made) {
  const int result = call();
  Datatype type;
  if (result == MPI_SUCCESS && measure(*made, type)) {
    type.committed = call.function.name == "MPI_Type_dup";
    layout(type);
    recorder()->datatypes.add(*made, std::move(type));
    recorder()->handles.add(Kind::datatype, word(*made), call.origin());
  }
  return result;
}

int commit_type(Invocation& call, const MPI_Datatype* type) {
  if (Datatype* known = type != nullptr ? recorder()->datatypes.find(word(*type)) : nullptr) {
    known->committed = true;
  }
  return call();
}

}  // namespace handlers
}  // namespace mpilab::tracer
