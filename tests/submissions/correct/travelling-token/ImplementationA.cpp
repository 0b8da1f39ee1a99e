// tarry's algorithm. the token IS the histogram, you add yours the first time you see it
#include <bits/stdc++.h>
#include <mpi.h>
using namespace std;
#define W MPI_COMM_WORLD
#define rep(i, n) for (int i = 0; i < (n); i++)

int main(int c, char** v) {
  MPI_Init(&c, &v);
  int r, p, n = 0, s = atoi(v[3]);
  MPI_Comm_rank(W, &r);
  MPI_Comm_size(W, &p);

  vector<int> a, todo;
  ifstream m(v[2]);  // tiny file, everyone just reads it
  rep(i, p * p) {
    int x;
    m >> x;
    if (x && i / p == r) todo.push_back(i % p);
  }
  if (!r) {
    ifstream f(v[1]);
    string l;
    vector<int> all;
    while (getline(f, l)) {
      if (l.empty() || l[0] == 'P' || l[0] == '#') continue;
      istringstream is(l);
      for (int x; is >> x;) all.push_back(x);
    }
    a.assign(all.begin() + 3, all.end());
    n = a.size();
  }
  MPI_Bcast(&n, 1, MPI_INT, 0, W);
  vector<int> k(p, n / p), d(p);
  k[p - 1] += n % p;
  rep(i, p) d[i] = i * (n / p);
  vector<int> b(k[r]);
  MPI_Scatterv(a.data(), k.data(), d.data(), MPI_INT, b.data(), k[r], MPI_INT, 0, W);

  int t[256] = {}, par = -1;
  MPI_Status st;
  if (r != s) {
    MPI_Recv(t, 256, MPI_INT, MPI_ANY_SOURCE, 0, W, &st);
    par = st.MPI_SOURCE;
    todo.erase(find(todo.begin(), todo.end(), par));
  }
  for (int x : b) t[x]++;
  while (todo.size()) {
    MPI_Send(t, 256, MPI_INT, todo.back(), 0, W);
    todo.pop_back();
    MPI_Recv(t, 256, MPI_INT, MPI_ANY_SOURCE, 0, W, &st);
  }
  if (r != s) {
    MPI_Send(t, 256, MPI_INT, par, 0, W);
  } else {
    ofstream o(v[4]);
    rep(i, 256) o << t[i] << endl;
  }
  MPI_Finalize();
}
