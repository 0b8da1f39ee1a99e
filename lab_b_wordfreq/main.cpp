// Lab B: count one word in a text. Add up the counts with MPI_Reduce (b1) or round a ring (b2).
//
//   mpicxx text.cpp reduce.cpp ring.cpp main.cpp -o ImplementationB
//   mpirun -n 4 ./ImplementationB data/texts/lighthouses.txt the b1

#include <mpi.h>
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <string>
#include <vector>

#include "combine.hpp"
#include "text.hpp"

using namespace mpilab;

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const MPI_Comm comm = MPI_COMM_WORLD;
  int rank = 0, ranks = 0;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  const std::string method = argc == 4 ? argv[3] : "";
  if (method != "b1" && method != "b2") {
    if (rank == 0) std::cerr << "error: give a text file, then a word, then b1 or b2\n";
    MPI_Finalize();
    return 2;
  }

  std::string text;  // Only rank 0 has the text, and knows where each rank's part starts.
  std::vector<int> starts(ranks), sizes(ranks);
  if (rank == 0) {
    std::ifstream file(argv[1]);
    std::getline(file, text, '\0');  // This reads the whole file, if it is plain text.
    if (!file.eof() || text.size() > 2'000'000'000) {
      std::cerr << "error: " << argv[1] << " is missing, or is not a UTF-8 text of up to 2 GB\n";
      sleep(1);  // This gives mpirun time to show the message, before all the ranks are ended.
      MPI_Abort(comm, 1);
    }
    cut_between_words(text, starts, sizes);
  }

  const double start = MPI_Wtime();
  std::string part;
  // BEGIN SOLUTION 4: Tell each rank its number in `sizes` with MPI_Scatter, and resize `part` to
  //   that. Then fill each rank's `part` from `text` with MPI_Scatterv.
  // UNTIL THEN: part = "the cat and the other cat";  // Delete this stand-in.
  int size = 0;
  MPI_Scatter(sizes.data(), 1, MPI_INT, &size, 1, MPI_INT, 0, comm);
  part.resize(size);
  MPI_Scatterv(text.data(), sizes.data(), starts.data(), MPI_CHAR, part.data(), size, MPI_CHAR, 0,
               comm);
  // END SOLUTION
  const long count = count_word(part, argv[2]);
  const long total = method == "b1" ? sum_by_reduce(comm, count) : sum_round_ring(comm, count);
  const double seconds = MPI_Wtime() - start;

  if (rank == 0) {
    std::cout << "Word Frequency: " << argv[2] << " -> " << total << '\n';
    std::cout << "time: " << std::fixed << seconds << '\n';
  }
  MPI_Finalize();
}
