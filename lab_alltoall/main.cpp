// All-to-all round a ring.
//
//   mpicxx main.cpp ring.cpp -o Alltoall
//   mpirun -n P ./Alltoall INPUT OUTPUT
//
// The file INPUT is P rows of P blocks, all of one size. Row r is rank r's block for each rank. The
// ranks exchange the blocks, and row r of OUTPUT is then what rank r received from each rank.

#include <mpi.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

#include "ring.hpp"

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

// Copies the parcels out of `row` and joins them into one queue. A string can hold any bytes.
static std::string line_up(const std::string& row, int block, const std::vector<Parcel>& parcels) {
  std::string queue;
  for (const Parcel& parcel : parcels) {
    queue += row.substr(parcel.to * block + parcel.begin, parcel.end - parcel.begin);
  }
  return queue;
}

// Takes `parcel` off the front of `queue`, and puts it in its place in `result`.
static void keep_front(std::string& queue, const Parcel& parcel, int block, std::string& result) {
  const std::size_t bytes = parcel.end - parcel.begin;
  result.replace(parcel.from * block + parcel.begin, bytes, queue, 0, bytes);
  queue.erase(0, bytes);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const MPI_Comm comm = MPI_COMM_WORLD;
  int rank = 0, ranks = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  require(argc == 3, "usage: Alltoall INPUT OUTPUT");

  // Rank 0 reads the file, tells the others its size, and gives each rank its row.
  std::string file;
  int size = -1;
  if (rank == 0) {
    std::ifstream input(argv[1], std::ios::binary);
    file.assign(std::istreambuf_iterator<char>(input), {});
    if (input.is_open() && file.size() <= 1 << 30) size = static_cast<int>(file.size());
  }
  MPI_Bcast(&size, 1, MPI_INT, 0, comm);
  require(size >= 0, "cannot read INPUT, or it is more than 1 GiB");
  require(size % (ranks * ranks) == 0, "the size of INPUT must be a multiple of P x P");
  const int count = size / ranks, block = count / ranks;  // the bytes in a row, and in a block
  std::string row(count, '.');
  MPI_Scatter(file.data(), count, MPI_BYTE, row.data(), count, MPI_BYTE, 0, comm);

  const double began = MPI_Wtime();
  std::string result(count, '.');  // A dot stands for a byte that has not arrived.
  result.replace(rank * block, block, row, rank * block, block);  // Our own block does not travel.
  const std::vector<Parcel> parcels_up = parcels_going(up, ranks, rank, block);
  const std::vector<Parcel> parcels_down = parcels_going(down, ranks, rank, block);
  std::string going_up = line_up(row, block, parcels_up);
  std::string going_down = line_up(row, block, parcels_down);

  std::size_t steps = 0;
  std::size_t load = 0;
  while (steps < parcels_up.size()) {
    // Every rank's queues are as long as ours, so we know how many bytes will arrive.
    const int bytes_up = static_cast<int>(going_up.size());
    const int bytes_down = static_cast<int>(going_down.size());
    std::string from_previous(bytes_up, '.');
    std::string from_next(bytes_down, '.');
    std::vector<MPI_Request> requests(4, MPI_REQUEST_NULL);

    // BEGIN SOLUTION 1: Start to receive `bytes_up` bytes into `from_previous` from the previous
    //   rank, and start to send `going_up` to the next rank. Use the tag `up` and two requests.
    const int next = (rank + 1) % ranks;
    const int previous = (rank + ranks - 1) % ranks;
    MPI_Irecv(from_previous.data(), bytes_up, MPI_BYTE, previous, up, comm, &requests[0]);
    MPI_Issend(going_up.data(), bytes_up, MPI_BYTE, next, up, comm, &requests[1]);
    // END SOLUTION

    // BEGIN SOLUTION 2: Do the same the other way round, with `from_next`, `going_down`,
    //   `bytes_down`, the tag `down` and the other two requests.
    MPI_Irecv(from_next.data(), bytes_down, MPI_BYTE, next, down, comm, &requests[2]);
    MPI_Issend(going_down.data(), bytes_down, MPI_BYTE, previous, down, comm, &requests[3]);
    // END SOLUTION

    MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
    keep_front(from_previous, parcels_up[steps], block, result);
    keep_front(from_next, parcels_down[steps], block, result);
    load += std::max(bytes_up, bytes_down);
    ++steps;

    // BEGIN SOLUTION 3: What is left in `from_previous` and `from_next` is for ranks further on.
    //   Make those the two queues that the next step sends, and delete the `break`.
    // UNTIL THEN: break;
    going_up = from_previous;
    going_down = from_next;
    // END SOLUTION
  }
  const double seconds = MPI_Wtime() - began;

  // Rank 0 collects the longest time and every rank's result.
  double longest = 0;
  MPI_Reduce(&seconds, &longest, 1, MPI_DOUBLE, MPI_MAX, 0, comm);
  MPI_Gather(result.data(), count, MPI_BYTE, file.data(), count, MPI_BYTE, 0, comm);
  if (rank == 0) {
    std::ofstream output(argv[2], std::ios::binary);
    require((output << file).flush().good(), "cannot write OUTPUT");
    std::cout << "steps: " << steps << "\nload: " << load << " bytes\n";
    std::cout << "time: " << std::fixed << longest << '\n';
  }
  MPI_Finalize();
}
