// Broadcasts a word from the last rank, gathers every rank's copy, and prints them.

#include <cereal/types/string.hpp>
#include <iostream>

#include "common/objects.hpp"
#include "lab_broadcast/broadcast.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  {
    const int last = mpilab::size_of(MPI_COMM_WORLD) - 1;
    std::string word = mpilab::rank_in(MPI_COMM_WORLD) == last ? "hello" : "?????";
    mpilab::Broadcaster(MPI_COMM_WORLD).broadcast(word.data(), word.size(), {.root = last});
    const mpilab::ObjectCollectives objects(MPI_COMM_WORLD);
    for (const std::string& copy : objects.gather({"consumer", "words"}, word)) {
      std::cout << copy << '\n';
    }
  }
  MPI_Finalize();
}
