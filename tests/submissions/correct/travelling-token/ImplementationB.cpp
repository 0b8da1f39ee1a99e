#include <bits/stdc++.h>
#include <mpi.h>
using namespace std;
#define W MPI_COMM_WORLD

int main(int c, char** v) {
  MPI_Init(&c, &v);
  int r, p, n = 0;
  MPI_Comm_rank(W, &r);
  MPI_Comm_size(W, &p);

  // deal the words out like cards, then pad every hand to the same length
  vector<string> hand(p, " ");
  if (!r) {
    ifstream f(v[1]);
    int k = 0;
    for (char x; f.get(x);) {
      if (x >= 'A' && x <= 'z')
        hand[k] += x;
      else if (hand[k].back() != ' ') {
        hand[k] += ' ';
        k = (k + 1) % p;
      }
    }
  }
  auto t0 = chrono::steady_clock::now();
  string all;
  for (auto& h : hand) n = max(n, (int)h.size());
  for (auto& h : hand) all += h + string(n - h.size(), ' ');
  MPI_Bcast(&n, 1, MPI_INT, 0, W);
  string s(n, ' ');
  MPI_Scatter(&all[0], n, MPI_CHAR, &s[0], n, MPI_CHAR, 0, W);

  istringstream is(s);
  int mine = count(istream_iterator<string>(is), istream_iterator<string>(), v[2]), ans = 0;
  if (v[3] == string("b1")) {
    MPI_Reduce(&mine, &ans, 1, MPI_INT, MPI_SUM, 0, W);
  } else {
    // the ends talk to MPI_PROC_NULL so no special cases
    MPI_Recv(&ans, 1, MPI_INT, r + 1 < p ? r + 1 : MPI_PROC_NULL, 0, W, MPI_STATUS_IGNORE);
    ans += mine;
    MPI_Send(&ans, 1, MPI_INT, r ? r - 1 : MPI_PROC_NULL, 0, W);
  }
  chrono::duration<double> dt = chrono::steady_clock::now() - t0;
  MPI_Finalize();
  if (!r) cout << "Word Frequency: " << v[2] << " -> " << ans << "\ntime: " << dt.count();
}
