#include <mpi.h>

#include <fstream>
#include <limits>
#include <string>
#include <vector>

struct Packet {
  unsigned isChild;
  unsigned bins[256];
};

static std::vector<short> readPgm(const char* path) {
  std::ifstream in(path);
  std::vector<short> values;
  std::string token;
  for (int field = 0; field < 4 && in >> token;) {
    if (token[0] == '#')
      in.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    else
      field++;
  }
  for (short v; in >> v;) values.push_back(v);
  return values;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const MPI_Comm world = MPI_COMM_WORLD;
  int self, nodes;
  MPI_Comm_rank(world, &self);
  MPI_Comm_size(world, &nodes);

  // the initiator does all the file handling
  const int initiator = std::stoi(argv[3]);
  std::vector<short> image;
  std::vector<int> matrix(nodes * nodes), row(nodes), sizes(nodes);
  if (self == initiator) {
    image = readPgm(argv[1]);
    std::ifstream in(argv[2]);
    for (int& m : matrix) in >> m;
    sizes.assign(nodes, (image.size() + nodes - 1) / nodes);
    image.resize(sizes[0] * nodes, 256);  // 256 = no pixel
  }
  int length;
  MPI_Scatter(sizes.data(), 1, MPI_INT, &length, 1, MPI_INT, initiator, world);
  std::vector<short> slice(length);
  MPI_Scatter(image.data(), length, MPI_SHORT, slice.data(), length, MPI_SHORT, initiator, world);
  MPI_Scatter(matrix.data(), nodes, MPI_INT, row.data(), nodes, MPI_INT, initiator, world);

  Packet report{1, {}}, wave{0, {}};
  for (short v : slice)
    if (v < 256) report.bins[v]++;

  std::vector<int> peers;
  for (int n = 0; n < nodes; n++)
    if (row[n]) peers.push_back(n);
  const int degree = peers.size();

  // each link carries exactly one packet in each direction
  std::vector<Packet> inbox(degree);
  std::vector<MPI_Request> pending(2 * degree, MPI_REQUEST_NULL);
  for (int k = 0; k < degree; k++)
    MPI_Irecv(&inbox[k], sizeof(Packet), MPI_BYTE, peers[k], 0, world, &pending[k]);
  int up = -1;
  if (self != initiator) MPI_Waitany(degree, pending.data(), &up, MPI_STATUS_IGNORE);
  for (int k = 0; k < degree; k++)
    if (k != up)
      MPI_Isend(&wave, sizeof(Packet), MPI_BYTE, peers[k], 0, world, &pending[degree + k]);
  MPI_Waitall(2 * degree, pending.data(), MPI_STATUSES_IGNORE);

  for (const Packet& p : inbox)
    if (p.isChild)
      for (int b = 0; b < 256; b++) report.bins[b] += p.bins[b];

  if (self == initiator) {
    std::ofstream out(argv[4]);
    for (unsigned b : report.bins) out << b << "\n";
  } else {
    MPI_Request last;
    MPI_Isend(&report, sizeof(Packet), MPI_BYTE, peers[up], 0, world, &last);
    MPI_Wait(&last, MPI_STATUS_IGNORE);
  }
  return MPI_Finalize();
}
