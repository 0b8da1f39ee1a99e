#pragma once

// Collectives on any object that cereal can serialise: link mpilab::objects. Include cereal's
// header for each standard type that you send, such as <cereal/types/map.hpp>. See
// docs/collectives.md.

#include <mpi.h>

#include <functional>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

#include "common/object_bytes.hpp"
#include "common/object_transport.hpp"
#include "common/private_comm.hpp"
#include "common/ranks.hpp"

namespace mpilab {

/// Making one is collective, as is every call. If the ranks disagree on the collective, label,
/// root, routing or type, or an object cannot be serialised, all of them throw CollectiveError,
/// and can then carry on.
class ObjectCollectives {
 public:
  explicit ObjectCollectives(MPI_Comm comm) : comm_(comm) {}

  /// Replaces every other rank's `object` with the root's.
  template <class T>
  void broadcast(Label label, T& object, int root = master,
                 Routing routing = Routing::spanning_tree) const {
    const auto call = agreed<T>("broadcast", label, root, routing);
    std::string bytes;
    together(label, [&] {
      if (is(root)) bytes = save_object(object);
    });
    transport::broadcast(comm_.get(), call, bytes);
    together(label, [&] {
      if (!is(root)) load_object(std::move(bytes), object);
    });
  }

  /// Every rank's object, in rank order, on the root; an empty vector elsewhere.
  template <class T>
  std::vector<T> gather(Label label, const T& mine, int root = master) const {
    const auto call = agreed<T>("gather", label, root, Routing::spanning_tree);
    std::vector<std::string> parts = gather_saved(call, mine);
    std::vector<T> all;
    together(label, [&] { all = load_each(std::move(parts), mine); });
    return all;
  }

  /// Every rank's object, in rank order, on every rank: a gather to `root`, then a broadcast.
  template <class T>
  std::vector<T> allgather(Label label, const T& mine, int root = master,
                           Routing routing = Routing::spanning_tree) const {
    const auto call = agreed<T>("allgather", label, root, routing);
    std::vector<std::string> parts = gather_saved(call, mine);
    std::string bytes;
    together(label, [&] {
      if (is(root)) bytes = save_object(parts);
    });
    transport::broadcast(comm_.get(), call, bytes);
    std::vector<T> all;
    together(label, [&] {
      load_object(std::move(bytes), parts);
      all = load_each(std::move(parts), mine);
    });
    return all;
  }

 private:
  bool is(int root) const { return rank_in(comm_.get()) == root; }

  void together(Label label, const std::function<void()>& step) const {
    transport::together(comm_.get(), label, step);
  }

  template <class T>
  transport::Call agreed(const char* collective, Label label, int root, Routing routing) const {
    const transport::Call call{collective, label, root, routing, typeid(T).name()};
    transport::agree(comm_.get(), call);
    return call;
  }

  template <class T>
  std::vector<std::string> gather_saved(const transport::Call& call, const T& mine) const {
    std::string bytes;
    together(call.label, [&] { bytes = save_object(mine); });
    return transport::gather(comm_.get(), call, std::move(bytes));
  }

  /// A type with no default constructor is loaded over a copy of `example`.
  template <class T>
  static std::vector<T> load_each(std::vector<std::string> parts, const T& example) {
    std::vector<T> objects;
    objects.reserve(parts.size());
    for (std::string& bytes : parts) {
      T object = [&] {
        if constexpr (std::is_default_constructible_v<T>) {
          return T();
        } else {
          return example;
        }
      }();
      load_object(std::move(bytes), object);
      objects.push_back(std::move(object));
    }
    return objects;
  }

  PrivateComm comm_;
};

}  // namespace mpilab
