// Broadcast in the fewest rounds.
//
//   mpicxx main.cpp binomial.cpp chain.cpp optimal.cpp -o Broadcast
//   mpirun -n P ./Broadcast INPUT OUTPUT BLOCKS ROOT
//
// Rank ROOT reads the file INPUT, cuts it into BLOCKS blocks, and broadcasts them. OUTPUT then gets
// what each rank holds, starting with rank 0, so it should be P copies of INPUT.

#include <mpi.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <vector>

#include "step.hpp"

using namespace mpilab;

// Stops the program unless `holds` is true. All ranks must agree, so that they stop together.
static void require(bool holds, const char* message) {
  if (holds) return;
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) std::cerr << "error: " << message << '\n';
  MPI_Finalize();
  std::exit(1);
}

static int whole_number(const char* text) {
  char* end = nullptr;
  const long value = std::strtol(text, &end, 10);
  require(end != text && *end == '\0' && value >= 0 && value <= 1 << 20,
          "BLOCKS and ROOT must be whole numbers up to 1048576");
  return static_cast<int>(value);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const MPI_Comm comm = MPI_COMM_WORLD;
  int rank = 0, ranks = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  require(argc == 5, "usage: Broadcast INPUT OUTPUT BLOCKS ROOT");
  const int blocks = whole_number(argv[3]);
  const int root = whole_number(argv[4]);
  require(blocks >= 1 && root < ranks, "BLOCKS must be at least 1, and ROOT must be a rank");

  // The root reads the file and tells the others its size, so that they can make room for it.
  std::vector<char> data;
  int bytes = -1;
  if (rank == root) {
    std::ifstream input(argv[1], std::ios::binary);
    data.assign(std::istreambuf_iterator<char>(input), {});
    if (input.is_open() && data.size() * ranks <= 1 << 30) bytes = static_cast<int>(data.size());
  }
  MPI_Bcast(&bytes, 1, MPI_INT, root, comm);
  require(bytes >= 0, "cannot read INPUT, or P copies of it would be more than 1 GiB");
  data.resize(bytes, '.');

  // Block b begins at data.data() + start[b], and it is length[b] bytes long.
  std::vector<int> start(blocks);
  std::vector<int> length(blocks);
  for (int b = 0; b < blocks; ++b) {
    start[b] = b == 0 ? 0 : start[b - 1] + length[b - 1];
    length[b] = bytes / blocks + (b < bytes % blocks ? 1 : 0);
  }

  const double began = MPI_Wtime();
  const int rank_from_root = (rank - root + ranks) % ranks;
  const int rounds = optimal_rounds(ranks, blocks);
  for (int round = 0; round < rounds; ++round) {
    const BroadcastStep step = optimal_step(ranks, rank_from_root, blocks, round);
    // BEGIN SOLUTION 1: Unless `step.from` is `nobody`, start to receive block `step.receive` from
    //   rank `(step.from + root) % ranks`. Unless `step.to` is `nobody`, start to send block
    //   `step.send` to rank `(step.to + root) % ranks`. Then wait until both are finished.
    // UNTIL THEN: (void)step;  // This only stops a warning that `step` is unused. Delete it.
    constexpr int tag = 0;
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    if (step.from != nobody) {
      MPI_Irecv(data.data() + start[step.receive], length[step.receive], MPI_BYTE,
                (step.from + root) % ranks, tag, comm, &requests[0]);
    }
    if (step.to != nobody) {
      MPI_Issend(data.data() + start[step.send], length[step.send], MPI_BYTE,
                 (step.to + root) % ranks, tag, comm, &requests[1]);
    }
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    // END SOLUTION
  }
  const double seconds = MPI_Wtime() - began;

  // Rank 0 collects the longest time and every rank's copy. It compares each copy with the root's.
  double longest = 0;
  MPI_Reduce(&seconds, &longest, 1, MPI_DOUBLE, MPI_MAX, 0, comm);
  std::vector<char> copies(rank == 0 ? bytes * ranks : 0);
  MPI_Gather(data.data(), bytes, MPI_BYTE, copies.data(), bytes, MPI_BYTE, 0, comm);
  if (rank == 0) {
    std::ofstream output(argv[2], std::ios::binary);
    require(output.write(copies.data(), bytes * ranks).flush().good(), "cannot write OUTPUT");
    const char* original = copies.data() + root * bytes;
    int holders = 0;
    for (int other = 0; other < ranks; ++other) {
      if (std::equal(original, original + bytes, copies.data() + other * bytes)) ++holders;
    }
    std::cout << "rounds: " << rounds << '\n';
    std::cout << "ranks that hold the whole file: " << holders << " of " << ranks << '\n';
    std::cout << "time: " << std::fixed << longest << '\n';
  }
  MPI_Finalize();
}
