// Words are read into strings, copied to records of one size, and shared out with MPI_Scatterv.
#include <mpi.h>

#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

#define RECORD 16
#define RING_TAG 5

std::vector<char> load(const char* path) {
  std::vector<char> records;
  std::string word;
  FILE* in = fopen(path, "r");
  for (int c = 0; c != EOF;) {
    c = getc(in);
    if ('A' <= c && c <= 'z') {
      word.push_back((char)c);
      continue;
    }
    if (!word.empty()) {
      word.resize(RECORD - 1);
      records.insert(records.end(), word.c_str(), word.c_str() + RECORD);
    }
    word.clear();
  }
  fclose(in);
  return records;
}

long ringSum(long mine, int me, int all) {
  long sum = 0;
  MPI_Status status;
  if (me < all - 1) MPI_Recv(&sum, 1, MPI_LONG, me + 1, RING_TAG, MPI_COMM_WORLD, &status);
  sum = sum + mine;
  if (me > 0) MPI_Send(&sum, 1, MPI_LONG, me - 1, RING_TAG, MPI_COMM_WORLD);
  return sum;
}

int main(int argc, char** argv) {
  int me, all;
  MPI_Init(&argc, &argv);
  MPI_Comm_size(MPI_COMM_WORLD, &all);
  MPI_Comm_rank(MPI_COMM_WORLD, &me);

  std::vector<char> records;
  if (me == 0) records = load(argv[1]);
  int words = (int)records.size() / RECORD;
  double begin = MPI_Wtime();
  MPI_Bcast(&words, 1, MPI_INT, 0, MPI_COMM_WORLD);

  // The last rank also takes the words that are left over.
  std::vector<int> bytes(all), offsets(all);
  for (int p = 0; p < all; p++) {
    bytes[p] = words / all * RECORD;
    offsets[p] = p * bytes[p];
  }
  bytes[all - 1] += words % all * RECORD;
  std::vector<char> share(bytes[me]);
  MPI_Scatterv(records.data(), bytes.data(), offsets.data(), MPI_CHAR, share.data(), bytes[me],
               MPI_CHAR, 0, MPI_COMM_WORLD);

  long hits = 0;
  for (int at = 0; at < bytes[me]; at += RECORD) {
    if (!strncmp(&share[at], argv[2], RECORD)) hits++;
  }
  long frequency = 0;
  if (std::string(argv[3]) == "b1") {
    MPI_Reduce(&hits, &frequency, 1, MPI_LONG, MPI_SUM, 0, MPI_COMM_WORLD);
  } else {
    frequency = ringSum(hits, me, all);
  }
  double elapsed = MPI_Wtime() - begin;

  if (me == 0) printf("Word Frequency: %s -> %ld\ntime: %g\n", argv[2], frequency, elapsed);
  MPI_Finalize();
}
