// overhear [CALL BYTES]...
//
// Counts the messages inside each collective call, which PMPI cannot see. Open MPI counts them
// itself, in performance variables. MPICH 4 hands each to UCX, where hooks/ucx_sends.cpp counts it.
// Under any other MPI it hears nothing.
//
// It prints `library: VERSION`, then lines of `link: CALL BYTES SENDER RECEIVER MESSAGES BYTES`.

#include <fmt/format.h>

#include <array>
#include <string>

#include "hooks/ucx_sends.hpp"
#include "timing/probes/collective_call.hpp"

using namespace mpilab;

namespace {

/// A counter of Open MPI's, with a value for each receiver. Other MPIs lack it.
class Monitor {
 public:
  Monitor(MPI_T_pvar_session session, const char* name) : session_(session) {
    int index = 0;
    MPI_Comm world = MPI_COMM_WORLD;
    if (MPI_T_pvar_get_index(name, MPI_T_PVAR_CLASS_SIZE, &index) != MPI_SUCCESS) return;
    MPI_T_pvar_handle_alloc(session, index, static_cast<void*>(&world), &handle_, &count_);
    MPI_T_pvar_start(session, handle_);
  }

  std::vector<std::size_t> read() const {
    std::vector<std::size_t> values(count_);
    if (count_ > 0) MPI_T_pvar_read(session_, handle_, values.data());
    return values;
  }

 private:
  MPI_T_pvar_session session_;
  MPI_T_pvar_handle handle_{};
  int count_ = 0;
};

/// Finds each rank's endpoint by sending to it.
std::vector<void*> find_endpoints(MPI_Comm comm) {
  const int ranks = size_of(comm);
  std::vector<void*> endpoints(ranks);
  for (int step = 1; step < ranks; ++step) {
    const int dest = (rank_in(comm) + step) % ranks;
    const int source = (rank_in(comm) - step + ranks) % ranks;
    char byte = 0;
    ucx_sends().last_endpoint = nullptr;
    MPI_Sendrecv_replace(&byte, 1, MPI_CHAR, dest, 0, source, 0, comm, MPI_STATUS_IGNORE);
    endpoints[dest] = ucx_sends().last_endpoint;
  }
  return endpoints;
}

void print_links(MPI_Comm comm, const char* call, const char* bytes,
                 const std::vector<Traffic>& sent) {
  const int ranks = size_of(comm);
  const int row = ranks * static_cast<int>(sizeof(Traffic));
  std::vector<Traffic> all(rank_in(comm) == master ? ranks * ranks : 0);
  MPI_Gather(sent.data(), row, MPI_BYTE, all.data(), row, MPI_BYTE, master, comm);
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i].messages == 0 || i / ranks == i % ranks) continue;
    fmt::print("link: {} {} {} {} {} {}\n", call, bytes, i / ranks, i % ranks, all[i].messages,
               all[i].bytes);
  }
}

void overhear(MPI_Comm comm, MPI_T_pvar_session session, int argc, char** argv) {
  const Monitor messages(session, "pml_monitoring_messages_count");
  const Monitor bytes(session, "pml_monitoring_messages_size");
  const std::vector<void*> endpoints = find_endpoints(comm);
  const auto sent_so_far = [&] {
    const auto counts = messages.read();
    const auto sizes = bytes.read();
    std::vector<Traffic> sent(endpoints.size());
    for (std::size_t dest = 0; dest < sent.size(); ++dest) {
      sent[dest] = counts.empty() ? ucx_sends().by_endpoint[endpoints[dest]]
                                  : Traffic{counts[dest], sizes[dest]};
    }
    return sent;
  };

  for (int i = 1; i + 1 < argc; i += 2) {
    call_collective(comm, argv[i], std::stoi(argv[i + 1]));  // a first call may also set things up
    const std::vector<Traffic> before = sent_so_far();
    call_collective(comm, argv[i], std::stoi(argv[i + 1]));
    std::vector<Traffic> sent = sent_so_far();
    for (std::size_t dest = 0; dest < sent.size(); ++dest) {
      sent[dest].messages -= before[dest].messages;
      sent[dest].bytes -= before[dest].bytes;
    }
    print_links(comm, argv[i], argv[i + 1], sent);
  }
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> version{};
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  if (rank_in(MPI_COMM_WORLD) == master) fmt::print("library: {}\n", version.data());

  int threads = 0;
  MPI_T_pvar_session session{};
  MPI_T_init_thread(MPI_THREAD_SINGLE, &threads);
  MPI_T_pvar_session_create(&session);
  overhear(MPI_COMM_WORLD, session, argc, argv);
  MPI_T_pvar_session_free(&session);
  MPI_T_finalize();
  MPI_Finalize();
}
