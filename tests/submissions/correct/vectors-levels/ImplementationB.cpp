#include <fstream>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

#include "mpi.h"
using namespace std;

bool letter(char c) { return c >= 'A' && c <= 'z'; }

int main(int argc, char* argv[]) {
  MPI_Init(&argc, &argv);
  int me, p;
  MPI_Comm_size(MPI_COMM_WORLD, &p);
  MPI_Comm_rank(MPI_COMM_WORLD, &me);
  string target = argv[2], mode = argv[3], text;

  vector<int> sizes(p), starts(p);
  if (me == 0) {
    ifstream in(argv[1]);
    text.assign(istreambuf_iterator<char>(in), istreambuf_iterator<char>());
    size_t from = 0;
    for (int i = 0; i < p; i++) {
      size_t to = text.size() * (i + 1) / p;
      while (to < text.size() && letter(text[to])) to++;  // don't split a word
      starts[i] = from;
      sizes[i] = to - from;
      from = to;
    }
  }

  double t0 = MPI_Wtime();
  int n;
  MPI_Scatter(sizes.data(), 1, MPI_INT, &n, 1, MPI_INT, 0, MPI_COMM_WORLD);
  vector<char> part(n + 1, ' ');
  MPI_Scatterv(text.data(), sizes.data(), starts.data(), MPI_CHAR, part.data(), n, MPI_CHAR, 0,
               MPI_COMM_WORLD);

  int found = 0;
  string word;
  for (char c : part) {
    if (letter(c)) {
      word += c;
    } else {
      if (word == target) found++;
      word.clear();
    }
  }

  int sum = 0;
  if (mode == "b1") {
    MPI_Reduce(&found, &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  } else {
    // the last rank starts, and the sum walks down to the master
    if (me < p - 1) MPI_Recv(&sum, 1, MPI_INT, me + 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    sum += found;
    if (me > 0) MPI_Send(&sum, 1, MPI_INT, me - 1, 0, MPI_COMM_WORLD);
  }
  double t1 = MPI_Wtime();

  if (me == 0) {
    cout << "Word Frequency: " << target << " -> " << sum << endl;
    cout << "Time: " << t1 - t0 << " seconds";
  }
  MPI_Finalize();
}
