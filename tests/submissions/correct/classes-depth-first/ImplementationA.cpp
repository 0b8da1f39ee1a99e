#include <mpi.h>

#include <array>
#include <fstream>
#include <string>
#include <vector>

class Image {
 public:
  void load(const std::string& path) {
    std::ifstream file(path);
    std::string skip;
    file >> skip >> std::ws;
    if (file.peek() == '#') std::getline(file, skip);
    int columns, rows, shades;
    file >> columns >> rows >> shades;
    for (int i = 0, value; i < columns * rows && file >> value; ++i) data.push_back(value);
  }
  std::vector<unsigned char> data;
};

class Node {
 public:
  Node() {
    MPI_Comm_dup(MPI_COMM_WORLD, &comm_);
    MPI_Comm_rank(comm_, &id_);
    MPI_Comm_size(comm_, &size_);
  }
  ~Node() { MPI_Comm_free(&comm_); }

  void setUp(const char* imagePath, const char* matrixPath) {
    Image image;
    std::vector<int> matrix(size_ * size_);
    if (id_ == 0) {
      image.load(imagePath);
      std::ifstream file(matrixPath);
      for (int& cell : matrix) file >> cell;
    }
    int share = image.data.size() / size_;
    MPI_Bcast(&share, 1, MPI_INT, 0, comm_);
    untried_.resize(size_);
    MPI_Scatter(matrix.data(), size_, MPI_INT, untried_.data(), size_, MPI_INT, 0, comm_);
    std::vector<unsigned char> pixels(share);
    MPI_Scatter(image.data.data(), share, MPI_UNSIGNED_CHAR, pixels.data(), share,
                MPI_UNSIGNED_CHAR, 0, comm_);
    // The root keeps what is left over.
    if (id_ == 0) pixels.insert(pixels.end(), image.data.begin() + share * size_, image.data.end());
    for (unsigned char pixel : pixels) ++counts_[pixel];
  }

  // Depth-first: only one message is ever in flight.
  void search(int initiator, const char* outputPath) {
    Counts incoming;
    MPI_Status status;
    int parent = id_;
    if (id_ != initiator) {
      MPI_Recv(nullptr, 0, MPI_LONG, MPI_ANY_SOURCE, Visit, comm_, &status);
      parent = status.MPI_SOURCE;
      untried_[parent] = 0;
    }
    for (int next = 0; next < size_; ++next) {
      if (!untried_[next]) continue;
      MPI_Send(nullptr, 0, MPI_LONG, next, Visit, comm_);
      while (true) {
        MPI_Recv(incoming.data(), 256, MPI_LONG, MPI_ANY_SOURCE, MPI_ANY_TAG, comm_, &status);
        if (status.MPI_TAG != Visit) break;
        untried_[status.MPI_SOURCE] = 0;
        MPI_Send(nullptr, 0, MPI_LONG, status.MPI_SOURCE, Seen, comm_);
      }
      if (status.MPI_TAG == Done)
        for (int i = 0; i < 256; ++i) counts_[i] += incoming[i];
    }
    if (id_ == initiator) {
      std::ofstream file(outputPath);
      for (long count : counts_) file << count << '\n';
    } else {
      MPI_Send(counts_.data(), 256, MPI_LONG, parent, Done, comm_);
    }
  }

 private:
  enum Tag { Visit, Seen, Done };
  using Counts = std::array<long, 256>;
  MPI_Comm comm_;
  int id_, size_;
  std::vector<int> untried_;
  Counts counts_{};
};

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  {
    Node node;
    node.setUp(argv[1], argv[2]);
    node.search(std::stoi(argv[3]), argv[4]);
  }
  MPI_Finalize();
  return 0;
}
