// Everyone gets the matrix and runs the same BFS, so only the histograms have to travel.
#include <mpi.h>

#include <fstream>
#include <queue>
#include <string>
#include <vector>
using std::vector;

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank, size;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  const int root = std::stoi(argv[3]);

  int dims[2] = {0, 0};  // width, height
  vector<int> img, adj(size * size);
  if (rank == 0) {
    std::ifstream f(argv[1]);
    std::string s;
    std::getline(f, s);
    if (f.peek() == '#') std::getline(f, s);
    f >> dims[0] >> dims[1] >> s;
    img.resize(dims[0] * dims[1]);
    for (auto& v : img) f >> v;
    std::ifstream g(argv[2]);
    for (auto& v : adj) g >> v;
  }
  MPI_Bcast(dims, 2, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Bcast(adj.data(), size * size, MPI_INT, 0, MPI_COMM_WORLD);

  // split by whole rows
  vector<int> cnt(size), off(size);
  for (int r = 0; r < size; r++) {
    off[r] = dims[1] * r / size * dims[0];
    cnt[r] = dims[1] * (r + 1) / size * dims[0] - off[r];
  }
  vector<int> px(cnt[rank]);
  MPI_Scatterv(img.data(), cnt.data(), off.data(), MPI_INT, px.data(), cnt[rank], MPI_INT, 0,
               MPI_COMM_WORLD);
  vector<int> h(256), got(256);
  for (int v : px) h[v]++;

  vector<int> parent(size, root), depth(size);
  vector<int> visited(size);
  std::queue<int> q;
  q.push(root);
  visited[root] = 1;
  while (!q.empty()) {
    int u = q.front();
    q.pop();
    for (int v = 0; v < size; v++) {
      if (adj[u * size + v] && !visited[v]) {
        visited[v] = 1;
        parent[v] = u;
        depth[v] = depth[u] + 1;
        q.push(v);
      }
    }
  }

  for (int v = 0; v < size; v++) {
    if (depth[v] > 0 && parent[v] == rank) {
      MPI_Recv(got.data(), 256, MPI_INT, v, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      for (int i = 0; i < 256; i++) h[i] += got[i];
    }
  }
  if (depth[rank] > 0) MPI_Send(h.data(), 256, MPI_INT, parent[rank], 0, MPI_COMM_WORLD);

  if (rank == root) {
    std::ofstream out(argv[4]);
    for (int n : h) out << n << std::endl;
  }
  MPI_Finalize();
}
