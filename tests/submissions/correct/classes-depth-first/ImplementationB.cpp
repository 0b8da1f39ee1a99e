#include <mpi.h>

#include <algorithm>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

struct Word {
  char letters[16];
};

class WordCounter {
 public:
  WordCounter() {
    MPI_Comm_dup(MPI_COMM_WORLD, &comm_);
    MPI_Comm_rank(comm_, &id_);
    MPI_Comm_size(comm_, &size_);
    MPI_Type_contiguous(sizeof(Word), MPI_CHAR, &wordType_);
    MPI_Type_commit(&wordType_);
  }
  ~WordCounter() {
    MPI_Type_free(&wordType_);
    MPI_Comm_free(&comm_);
  }
  bool isMaster() const { return id_ == 0; }

  void load(const char* path) {
    std::ifstream file(path);
    for (std::string line, current; std::getline(file, line);) {
      for (char c : line + ' ') {
        if ('A' <= c && c <= 'z') {
          current += c;
          continue;
        }
        if (!current.empty() && current.size() < sizeof(Word)) {
          words_.push_back(Word{});
          current.copy(words_.back().letters, current.size());
        }
        current.clear();
      }
    }
  }

  long countMyShare(const std::string& wanted) {
    int share = words_.size() / size_;
    MPI_Bcast(&share, 1, MPI_INT, 0, comm_);
    std::vector<Word> mine(share);
    MPI_Scatter(words_.data(), share, wordType_, mine.data(), share, wordType_, 0, comm_);
    if (isMaster()) mine.insert(mine.end(), words_.begin() + share * size_, words_.end());
    return std::count_if(mine.begin(), mine.end(),
                         [&](const Word& w) { return wanted == w.letters; });
  }

  long reduce(long mine) {
    long sum = 0;
    MPI_Reduce(&mine, &sum, 1, MPI_LONG, MPI_SUM, 0, comm_);
    return sum;
  }

  // 0 -> n-1 -> n-2 -> ... -> 0
  long ring(long mine) {
    const int to = (id_ + size_ - 1) % size_, from = (id_ + 1) % size_;
    long sum = 0;
    if (isMaster()) MPI_Ssend(&sum, 1, MPI_LONG, to, 7, comm_);
    MPI_Recv(&sum, 1, MPI_LONG, from, 7, comm_, MPI_STATUS_IGNORE);
    sum += mine;
    if (!isMaster()) MPI_Ssend(&sum, 1, MPI_LONG, to, 7, comm_);
    return sum;
  }

 private:
  MPI_Comm comm_;
  MPI_Datatype wordType_;
  int id_, size_;
  std::vector<Word> words_;
};

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  {
    WordCounter counter;
    if (counter.isMaster()) counter.load(argv[1]);
    const double begin = MPI_Wtime();
    const long mine = counter.countMyShare(argv[2]);
    const long sum = std::string(argv[3]) == "b2" ? counter.ring(mine) : counter.reduce(mine);
    const double elapsed = MPI_Wtime() - begin;
    if (counter.isMaster())
      std::cout << "MPI time: " << elapsed << "\nWord Frequency: " << argv[2] << " -> " << sum
                << '\n';
  }
  MPI_Finalize();
  return 0;
}
