// Makes a waiting rank give up its core, under an MPICH that polls through libfabric (OFI).
//
// It polls with fi_cq_read, which is no symbol but an entry in a table of the queue. So this
// follows the tables from fi_fabric, which is one, by way of the domain to the queue.

#include <dlfcn.h>
#include <sched.h>
#include <sys/types.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstring>

namespace {

using Function = void (*)();

/// As every fi_ops_* of libfabric's headers: its size in bytes, then functions.
struct Table {
  std::size_t size;
  std::array<Function, 63> functions;
};

/// How fid_fabric, fid_domain and fid_cq all begin.
struct Object {
  std::size_t kind;
  void* context;
  void* common_table;
  Table* table;
};

constexpr std::size_t domain_in_fabric = 0;
constexpr std::size_t cq_open_in_domain = 1;
constexpr std::size_t read_in_queue = 0;

struct ChangedTable : Table {
  Function replaced;
};

/// Objects share their tables, so this one gets a copy, which lasts as long as the process.
void replace(Object* object, std::size_t place, auto* ours) {
  if (object->table->size > sizeof(Table)) return;
  auto* copy = new ChangedTable{};
  std::memcpy(static_cast<Table*>(copy), object->table, object->table->size);
  copy->replaced = copy->functions.at(place);
  copy->functions.at(place) = reinterpret_cast<Function>(ours);
  object->table = copy;
}

template <typename Signature>
Signature* replaced_by(Signature* /*ours*/, const Object* object) {
  return reinterpret_cast<Signature*>(static_cast<const ChangedTable*>(object->table)->replaced);
}

ssize_t read_queue(Object* queue, void* entries, std::size_t count) {
  const ssize_t found = replaced_by(read_queue, queue)(queue, entries, count);
  if (found == -EAGAIN) sched_yield();
  return found;
}

int open_queue(Object* domain, void* attributes, Object** queue, void* context) {
  const int error = replaced_by(open_queue, domain)(domain, attributes, queue, context);
  if (error == 0) replace(*queue, read_in_queue, read_queue);
  return error;
}

int open_domain(Object* fabric, void* info, Object** domain, void* context) {
  const int error = replaced_by(open_domain, fabric)(fabric, info, domain, context);
  if (error == 0) replace(*domain, cq_open_in_domain, open_queue);
  return error;
}

}  // namespace

/// Ours is found first, and calls the real one.
extern "C" [[gnu::visibility("default")]] int fi_fabric(void* attributes, void** fabric,
                                                        void* context) {
  // RTLD_NEXT would miss a libfabric that one of Open MPI's plug-ins has loaded.
  void* library = dlopen("libfabric.so.1", RTLD_LAZY | RTLD_NOLOAD);
  auto* const real = reinterpret_cast<decltype(&fi_fabric)>(
      dlsym(library != nullptr ? library : RTLD_NEXT, "fi_fabric"));
  // One provider may open another, and a poll must still yield only once.
  static thread_local int depth = 0;
  ++depth;
  const int error = real(attributes, fabric, context);
  if (--depth == 0 && error == 0) {
    replace(static_cast<Object*>(*fabric), domain_in_fabric, open_domain);
  }
  return error;
}
