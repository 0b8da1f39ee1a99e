// An argument that the standard says to ignore may be anything, so none is looked at before it is
// known to matter on this rank.
#include "tracer/recorder/collectives.hpp"

#include <array>

#include "tracer/recorder/recorder.hpp"

namespace mpilab::tracer::handlers {
namespace {

constexpr std::size_t most_itemised_peers = 256;

/// The sources and the destinations, as ranks of the communicator.
std::pair<std::vector<int>, std::vector<int>> neighbours_in(MPI_Comm comm,
                                                            const Communicator& own) {
  int in = 0;
  int out = 0;
  int weighted = 0;
  if (own.topology == Topology::grid) PMPI_Cartdim_get(comm, &in);
  if (own.topology == Topology::graph) PMPI_Graph_neighbors_count(comm, own.rank, &in);
  if (own.topology == Topology::distributed_graph) {
    PMPI_Dist_graph_neighbors_count(comm, &in, &out, &weighted);
    std::vector<int> all(2 * (in + out) + 1);
    int* const weights = all.data() + in + out;
    PMPI_Dist_graph_neighbors(comm, in, all.data(), weights, out, all.data() + in, weights + in);
    return {{all.data(), all.data() + in}, {all.data() + in, weights}};
  }
  std::vector<int> both(own.topology == Topology::grid ? 2 * in : in);
  if (own.topology == Topology::graph && in > 0) {
    PMPI_Graph_neighbors(comm, own.rank, in, both.data());
  }
  for (int axis = 0; own.topology == Topology::grid && axis < in; ++axis) {
    PMPI_Cart_shift(comm, axis, 1, &both[2 * axis], &both[2 * axis + 1]);
  }
  return {both, both};
}

/// MPICH lets these pass, and other MPIs do not.
void check_operator(const Invocation& call, MPI_Op op, MPI_Datatype handle) {
  if (op != MPI_LAND && op != MPI_LOR && op != MPI_LXOR) return;
  const Datatype& type = recorder()->datatypes[handle];
  if (type.predefined && type.signature.front().type().family == Family::real) {
    call.note("logical-on-reals", {{"op", operator_names.at(operator_number(word(op)))},
                                   {"datatype", type.signature.front().type().name}});
  }
}

/// This rank's side of one collective.
class Share {
 public:
  Share(Invocation& call, MPI_Comm comm) : call_{call}, comm_{comm}, own_{self_.find(comm)} {
    self_.parts.clear();
  }

  /// Null if the tracer did not see it made. The call then goes on unchecked.
  [[nodiscard]] Communicator* communicator() const { return own_; }
  [[nodiscard]] std::int64_t peers() const { return std::ssize(own_->peers); }

  [[nodiscard]] bool is_root(int root) const {
    return own_ != nullptr && root == (own_->is_inter ? MPI_ROOT : own_->rank);
  }
  [[nodiscard]] bool is_peer(int root) const {
    return own_ != nullptr && own_->to_world(root) >= 0;
  }

  void part(Use use, int world_rank, const Data& data) {
    const ListNumber signature = data.count > 0 ? self_.datatypes[data.type].list : 0;
    self_.parts.push_back({use == Use::reads ? 1 : 0, world_rank,
                           static_cast<std::int64_t>(bytes_of(data)), signature});
  }

  /// A part for every peer.
  void parts(Use use, const Blocks& blocks) {
    const bool differ = blocks.counts.is_array() || own_->is_inter;
    uneven = uneven || differ;
    if (!differ) part(use, any, blocks[0]);
    for (std::int64_t peer = 0;
         differ && peer < peers() && own_->peers.size() <= most_itemised_peers; ++peer) {
      part(use, own_->peers[peer], blocks[peer]);
    }
  }

  /// The buffer of `count` blocks. That of a neighbour who is MPI_PROC_NULL is not touched.
  void buffer(Use use, const Blocks& blocks, std::int64_t count, const int* peers = nullptr) {
    if (blocks.is_ignored) return;
    if (!blocks.counts.is_array() && (blocks.is_one || peers == nullptr)) {
      const std::int64_t items = blocks.counts[0] * (blocks.is_one ? 1 : count);
      self_.buffers.add(call_, use, {blocks.buffer, count > 0 ? items : 0, blocks.type});
      return;
    }
    for (std::int64_t nth = 0, next = 0; nth < count; next += blocks.counts[nth++]) {
      const Data data = blocks[nth];
      if (data.count <= 0 || (peers != nullptr && peers[nth] == MPI_PROC_NULL)) continue;
      const std::int64_t unit = blocks.types != nullptr ? 1 : self_.datatypes[data.type].extent;
      self_.buffers.add(call_, use, data,
                        (blocks.places.is_array() ? blocks.places[nth] : next) * unit);
    }
  }

  void with_all(Use use, const Blocks& blocks) {
    parts(use, blocks);
    buffer(use, blocks, peers());
  }

  /// What goes between a rank and the root. Only the root may leave its own block in place.
  void with_root(Use use, const Blocks& block, int root) {
    if (!is_peer(root) || (block.in_place() && is_root(root))) return;
    if (block.in_place() && block.counts[0] > 0) {
      call_.note("in-place-off-root", {{"root", root}});
      uneven = true;
      return;
    }
    part(use, own_->to_world(root), block[0]);
    buffer(use, block, 1);
    block_bytes = bytes_of(block[0]);
  }

  void with_neighbours(Use use, const Blocks& blocks, const std::vector<int>& neighbours) {
    uneven = true;
    for (std::int64_t nth = 0; nth < std::ssize(neighbours); ++nth) {
      // Which block goes where among repeated neighbours differs between versions of MPI.
      if (is_peer(neighbours[nth]) && std::ranges::count(neighbours, neighbours[nth]) == 1) {
        part(use, own_->to_world(neighbours[nth]), blocks[nth]);
      }
    }
    buffer(use, blocks, std::ssize(neighbours), neighbours.data());
  }

  int run(int root = MPI_PROC_NULL, MPI_Op op = MPI_OP_NULL) {
    // A reduction has no tag, so the log's says whether it only picks a maximum or a minimum.
    const bool picks = op == MPI_MAX || op == MPI_MIN || op == MPI_MAXLOC || op == MPI_MINLOC;
    Operation operation = describe(Role::collective, own_, root, picks ? 1 : MPI_ANY_TAG);
    if (own_ == nullptr) return perform(call_, {&operation, 1});
    Record& record = operation.record;
    if (own_->is_inter && has_root && !is_peer(root))
      record.peer = is_root(root) ? self_.rank : any;
    record.bytes = block_bytes;
    record.found_tag = agreed;
    record.link = own_->is_inter && record.peer == any ? 0 : operator_number(word(op));
    record.list = self_.log.list_of(self_.parts);
    record.set(uneven || own_->is_inter ? flag::uneven : 0);
    if (call_.function.persistent) return prepare(operation);
    const Call name = call_.function.call;
    if (!self_.sync_collectives || name == Call::Barrier || name == Call::Ibarrier) {
      return perform(call_, {&operation, 1});
    }
    record.set(flag::synchronous | flag::forced);
    return synchronously(operation);
  }

  std::uint64_t block_bytes = 0;
  std::int32_t agreed = any;
  bool has_root = false;
  bool uneven = false;

 private:
  /// Ranks may start their persistent collectives in any order, so each has a channel of its own.
  int prepare(Operation operation) {
    Entry entry{call_};
    const Started started = entry.add(operation);
    const int result = entry.run();
    entry.complete(started, nullptr);
    if (result == MPI_SUCCESS) {
      const Communicator& channel = add_copy(*own_);
      entry.add(joining(channel));
      operation.record.communicator = channel.id;
      self_.requests.prepare(call_, operation);
    }
    return entry.finish(result);
  }

  int synchronously(const Operation& operation) {
    call_.barrier_first = call_.request == nullptr ? comm_ : MPI_COMM_NULL;
    const int result = perform(call_, {&operation, 1});
    if (call_.request != nullptr && result == MPI_SUCCESS) {
      self_.requests.latest->barrier_comm = comm_;
      PMPI_Ibarrier(comm_, &self_.requests.latest->barrier);
    }
    return result;
  }

  Recorder& self_ = *recorder();
  Invocation& call_;
  MPI_Comm comm_;
  Communicator* own_;
};

/// `many` is the root's buffer, which has a block for each rank.
int rooted(Invocation& call, Use use, const Blocks& many, const Blocks& own, int root,
           MPI_Comm comm, MPI_Op op) {
  Share share{call, comm};
  check_operator(call, op, own.type);
  share.has_root = true;
  if (share.communicator() != nullptr) {
    share.with_root(use == Use::reads ? Use::writes : Use::reads, own, root);
  }
  if (share.is_root(root)) {
    share.with_all(use, many);
    share.block_bytes = share.communicator()->is_inter ? 0 : bytes_of(many[root]);
  }
  share.uneven = share.uneven || many.is_varied;
  return share.run(root, op);
}

}  // namespace

int barrier(Invocation& call, MPI_Comm comm) { return Share{call, comm}.run(); }

int broadcast(Invocation& call, const Blocks& data, int root, MPI_Comm comm) {
  const bool is_root = Share{call, comm}.is_root(root);
  Blocks own = data;
  if (is_root || data.in_place()) own = one(MPI_IN_PLACE, 0, data.type);
  return rooted(call, Use::reads, data, own, root, comm, MPI_OP_NULL);
}

int from_root(Invocation& call, const Blocks& sent, const Blocks& received, int root,
              MPI_Comm comm) {
  return rooted(call, Use::reads, sent, received, root, comm, MPI_OP_NULL);
}

int to_root(Invocation& call, const Blocks& sent, const Blocks& received, int root, MPI_Comm comm,
            MPI_Op op) {
  return rooted(call, Use::writes, received, sent, root, comm, op);
}

int among_all(Invocation& call, const Blocks& sent, const Blocks& received, MPI_Comm comm,
              MPI_Op op) {
  Share share{call, comm};
  const Communicator* own = share.communicator();
  if (own == nullptr) return share.run();
  check_operator(call, op, received.type);
  share.with_all(Use::writes, received);
  const Data mine = received[own->is_inter ? 0 : own->rank];
  if (!sent.in_place() || own->is_inter) {
    share.with_all(Use::reads, sent);
  } else {
    share.parts(Use::reads, sent.is_one ? one(nullptr, mine.count, mine.type) : received);
  }
  // In a scan, each rank may choose for itself.
  if (!call.function.name.contains("can")) share.agreed = sent.in_place() ? 1 : 0;
  const bool is_personal = received.counts.is_array() && !sent.is_one;
  share.block_bytes = is_personal ? 0 : bytes_of(mine);
  for (std::int64_t peer = 0; is_personal && peer < share.peers(); ++peer) {
    share.block_bytes += bytes_of(received[peer]);
  }
  return share.run(MPI_PROC_NULL, op);
}

/// The first rank gets no result.
int exclusive_scan(Invocation& call, const Blocks& sent, const Blocks& received, MPI_Comm comm,
                   MPI_Op op) {
  const Communicator* own = recorder()->find(comm);
  Blocks result = received;
  result.is_ignored = own != nullptr && own->rank == 0 && !sent.in_place();
  return among_all(call, sent, result, comm, op);
}

int reduce_scatter(Invocation& call, const Blocks& sent, const void* result, MPI_Comm comm,
                   MPI_Op op) {
  Share share{call, comm};
  const Communicator* own = share.communicator();
  if (own == nullptr) return share.run();
  const Blocks mine = one(result, sent.counts[own->rank], sent.type);
  if (!own->is_inter) {
    share.parts(Use::reads, sent);
    share.parts(Use::writes, mine);
  }
  Blocks input = sent;
  if (sent.in_place()) input.buffer = result;
  share.buffer(sent.in_place() ? Use::writes : Use::reads, input, own->size);
  if (!sent.in_place()) share.buffer(Use::writes, mine, 1);
  share.block_bytes = bytes_of(mine[0]);
  return share.run(MPI_PROC_NULL, op);
}

int among_neighbours(Invocation& call, const Blocks& sent, const Blocks& received, MPI_Comm comm) {
  Share share{call, comm};
  if (share.communicator() == nullptr) return share.run();
  const auto [sources, destinations] = neighbours_in(comm, *share.communicator());
  share.with_neighbours(Use::reads, sent, destinations);
  share.with_neighbours(Use::writes, received, sources);
  return share.run();
}

}  // namespace mpilab::tracer::handlers
