#include <fstream>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "mpi.h"
using namespace std;

vector<int> loadImage(string path) {
  ifstream in(path);
  string line;
  getline(in, line);
  getline(in, line);
  if (line[0] == '#') getline(in, line);
  int w, h;
  stringstream(line) >> w >> h;
  getline(in, line);  // max shade
  vector<int> pixels;
  for (int y = 0; y < h; y++) {
    getline(in, line);
    stringstream ss(line);
    for (int x = 0, v; x < w && ss >> v; x++) pixels.push_back(v);
  }
  return pixels;
}

int main(int argc, char* argv[]) {
  MPI_Init(&argc, &argv);
  int me, p;
  MPI_Comm_size(MPI_COMM_WORLD, &p);
  MPI_Comm_rank(MPI_COMM_WORLD, &me);
  int source = stoi(argv[3]);

  vector<int> pixels, adj;
  int chunk = 0;
  if (me == 0) {
    pixels = loadImage(argv[1]);
    while (pixels.size() % p != 0) pixels.push_back(-1);
    chunk = pixels.size() / p;
    ifstream in(argv[2]);
    for (int v; in >> v;) adj.push_back(v);
  }
  MPI_Bcast(&chunk, 1, MPI_INT, 0, MPI_COMM_WORLD);
  vector<int> part(chunk), links(p);
  MPI_Scatter(pixels.data(), chunk, MPI_INT, part.data(), chunk, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Scatter(adj.data(), p, MPI_INT, links.data(), p, MPI_INT, 0, MPI_COMM_WORLD);

  vector<int> histogram(256);
  for (int v : part)
    if (v >= 0) histogram[v]++;

  // BFS one level per round: tell every neighbor my level and my parent
  int level = me == source ? 0 : -1, parent = -1;
  vector<int> children;
  for (int round = 0; round < p; round++) {
    int state[2] = {level, parent};
    for (int n = 0; n < p; n++) {
      if (!links[n]) continue;
      int theirs[2];
      MPI_Sendrecv(state, 2, MPI_INT, n, round, theirs, 2, MPI_INT, n, round, MPI_COMM_WORLD,
                   MPI_STATUS_IGNORE);
      if (theirs[0] != round) continue;
      if (level == -1) {
        level = round + 1;
        parent = n;
      } else if (theirs[1] == me) {
        children.push_back(n);
      }
    }
  }

  for (int child : children) {
    vector<int> sub(256);
    MPI_Recv(sub.data(), 256, MPI_INT, child, 999, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < 256; i++) histogram[i] += sub[i];
  }
  if (me != source) {
    MPI_Send(histogram.data(), 256, MPI_INT, parent, 999, MPI_COMM_WORLD);
  } else {
    ofstream out(argv[4]);
    for (int i = 0; i < 256; i++) out << (i ? "\n" : "") << histogram[i];
  }
  MPI_Finalize();
}
