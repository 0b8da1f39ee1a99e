// usage: ImplementationA image matrix output
#include <mpi.h>

#include <fstream>
#include <iostream>
#include <set>
#include <string>
#include <vector>
using namespace std;

const int STARTER = 1;

int main(int argc, char* argv[]) {
  int id, procs;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &id);
  MPI_Comm_size(MPI_COMM_WORLD, &procs);
  if (argc != 4) {
    if (id == 0) cerr << "usage: image matrix output" << endl;
    MPI_Finalize();
    return 1;
  }

  vector<int> image, graph(procs * procs), edges(procs);
  if (id == 0) {
    ifstream pgm(argv[1]), adj(argv[2]);
    string line;
    getline(pgm, line);
    if (pgm.peek() == '#') getline(pgm, line);
    int w, h, top;
    pgm >> w >> h >> top;
    image.assign((w * h / procs + 1) * procs, -1);
    for (int i = 0; i < w * h; i++) pgm >> image[i];
    for (int& e : graph) adj >> e;
  }
  int n = image.size() / procs;
  MPI_Bcast(&n, 1, MPI_INT, 0, MPI_COMM_WORLD);
  vector<int> piece(n);
  MPI_Scatter(graph.data(), procs, MPI_INT, edges.data(), procs, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Scatter(image.data(), n, MPI_INT, piece.data(), n, MPI_INT, 0, MPI_COMM_WORLD);

  int sum[256] = {}, token[256] = {}, empty[256] = {};
  for (int shade : piece)
    if (shade != -1) sum[shade]++;
  set<int> unused;
  for (int i = 0; i < procs; i++)
    if (edges[i]) unused.insert(i);

  // The token is empty except on its way back to a parent.
  MPI_Status status;
  int parent = -1;
  if (id != STARTER) {
    MPI_Recv(token, 256, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
    parent = status.MPI_SOURCE;
    unused.erase(parent);
  }
  for (int next : unused) {
    MPI_Send(empty, 256, MPI_INT, next, 0, MPI_COMM_WORLD);
    MPI_Recv(token, 256, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &status);
    for (int i = 0; i < 256; i++) sum[i] += token[i];
  }
  if (id == STARTER) {
    ofstream out(argv[3]);
    for (int s : sum) out << s << endl;
  } else {
    MPI_Send(sum, 256, MPI_INT, parent, 0, MPI_COMM_WORLD);
  }
  MPI_Finalize();
  return 0;
}
