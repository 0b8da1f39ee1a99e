// Uses calls that SimGrid lacks or gets wrong, on 9 ranks. Rank 0 prints what each rank received.
#include <mpi.h>

#include <array>
#include <cstddef>
#include <cstdio>
#include <numeric>
#include <vector>

namespace {

constexpr int room = 48;
using Numbers = std::array<int, room>;
int rank = 0;
int ranks = 0;
Numbers own;
MPI_Comm world() { return MPI_COMM_WORLD; }

void show(const char* name, const Numbers& got) {
  std::vector<Numbers> all(ranks);
  MPI_Gather(got.data(), room, MPI_INT, all.data(), room, MPI_INT, 0, world());
  for (int other = 0; rank == 0 && other < ranks; ++other) {
    std::printf("%s", name);
    for (const int number : all[other]) std::printf(" %d", number);
    std::printf("\n");
  }
}

void pass_on(const char* name, MPI_Datatype& type) {
  Numbers got{};
  MPI_Type_commit(&type);
  MPI_Sendrecv(own.data(), 3, type, (rank + 1) % ranks, 0, got.data(), 3, type,
               (rank + ranks - 1) % ranks, 0, world(), MPI_STATUS_IGNORE);
  show(name, got);
}

void derived_types() {
  const std::array lengths{1, 2};
  const std::array places{1, 4};
  const std::array<MPI_Aint, 2> bytes{8, 16};
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_indexed(2, lengths.data(), places.data(), MPI_INT, &type);
  pass_on("indexed", type);
  MPI_Type_create_hindexed(2, lengths.data(), bytes.data(), MPI_INT, &type);
  pass_on("hindexed", type);
  MPI_Type_create_indexed_block(2, 2, places.data(), MPI_INT, &type);
  pass_on("blocks", type);
  MPI_Type_create_subarray(2, std::array{3, 5}.data(), lengths.data(), lengths.data(), MPI_ORDER_C,
                           MPI_INT, &type);
  pass_on("subarray", type);
  for (MPI_Datatype first : {MPI_DOUBLE, MPI_FLOAT}) {
    MPI_Datatype pair = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(first == MPI_DOUBLE ? 1 : 2, first, &pair);
    const std::array<MPI_Datatype, 2> members{pair, MPI_INT};
    MPI_Type_create_struct(2, std::array{1, 1}.data(), std::array<MPI_Aint, 2>{0, 8}.data(),
                           members.data(), &type);
    pass_on("struct", type);
  }
}

void neighbours() {
  MPI_Comm grid = MPI_COMM_NULL;
  MPI_Cart_create(world(), 2, std::array{3, 3}.data(), std::array{1, 0}.data(), 0, &grid);
  const std::array counts{1, 1, 2, 2};
  const std::array places{9, 0, 5, 2};
  const std::array<MPI_Aint, 4> bytes{36, 0, 20, 8};
  const std::array<MPI_Datatype, 4> types{MPI_INT, MPI_INT, MPI_INT, MPI_INT};
  Numbers got{};
  MPI_Neighbor_allgather(own.data(), 2, MPI_INT, got.data(), 2, MPI_INT, grid);
  MPI_Neighbor_alltoall(own.data(), 2, MPI_INT, &got[8], 2, MPI_INT, grid);
  MPI_Neighbor_alltoallv(own.data(), counts.data(), places.data(), MPI_INT, &got[16], counts.data(),
                         places.data(), MPI_INT, grid);
  MPI_Neighbor_alltoallw(own.data(), counts.data(), bytes.data(), types.data(), &got[32],
                         counts.data(), bytes.data(), types.data(), grid);
  show("neighbours", got);
}

void polls_and_flags() {
  Numbers got{};
  std::array<MPI_Request, 2> requests{};
  MPI_Irecv(got.data(), 1, MPI_INT, (rank + 1) % ranks, 0, world(), requests.data());
  MPI_Isend(own.data(), 1, MPI_INT, (rank + ranks - 1) % ranks, 0, world(), &requests[1]);
  for (int index = 0, done = 0; done == 0 || index != MPI_UNDEFINED;) {
    MPI_Testany(2, requests.data(), &index, &done, MPI_STATUS_IGNORE);
    if (done != 0 && index != MPI_UNDEFINED) ++got.at(1 + index);
  }
  bool any = rank == 2;
  MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_CXX_BOOL, MPI_LOR, world());
  got[3] = static_cast<int>(any);
  got[4] = rank + 1;
  MPI_Sendrecv_replace(&got[4], 1, MPI_INT, rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL, 0,
                       rank > 0 ? rank - 1 : MPI_PROC_NULL, 0, world(), MPI_STATUS_IGNORE);
  show("polls", got);
}

/// Rank 1 is still at work when rank 0 first probes.
void probes() {
  if (rank == 0) {
    MPI_Probe(1, 0, world(), MPI_STATUS_IGNORE);
    MPI_Recv(nullptr, 0, MPI_INT, 1, 0, world(), MPI_STATUS_IGNORE);
  } else if (rank == 1) {
    for (volatile int turn = 0; turn < 2'000'000;) turn = turn + 1;
    MPI_Send(nullptr, 0, MPI_INT, 0, 0, world());
  }
  MPI_Barrier(world());
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(world(), &rank);
  MPI_Comm_size(world(), &ranks);
  std::iota(own.begin(), own.end(), 100 * rank + 1);
  if (rank != 0) std::fclose(stdout);
  probes();
  derived_types();
  neighbours();
  polls_and_flags();
  MPI_Finalize();
}
