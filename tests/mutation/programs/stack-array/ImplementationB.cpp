// The whole table of words is scattered, filled or not. Each rank looks only at its filled slots.
#include <mpi.h>

#include <cstdio>
#include <cstring>

const int MAX_WORDS = 130000;
const int WORD_SIZE = 16;

int readWords(const char* fileName, char words[][WORD_SIZE]) {
  FILE* file = fopen(fileName, "r");
  int used = 0;
  int length = 0;
  while (used < MAX_WORDS) {
    int c = fgetc(file);
    if (c >= 'A' && c <= 'z') {
      if (length < WORD_SIZE - 1) words[used][length++] = (char)c;
    } else if (length > 0) {
      words[used][length] = '\0';
      used++;
      length = 0;
    }
    if (c == EOF) break;
  }
  fclose(file);
  return used;
}

int countIn(char words[][WORD_SIZE], int from, int to, const char* wanted) {
  int found = 0;
  for (int i = from; i < to; i++) {
    if (strcmp(words[i], wanted) == 0) found++;
  }
  return found;
}

int main(int argc, char* argv[]) {
  int processId, processCount;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &processId);
  MPI_Comm_size(MPI_COMM_WORLD, &processCount);

  char words[MAX_WORDS][WORD_SIZE];
  char chunk[MAX_WORDS][WORD_SIZE];
  int used = 0;
  if (processId == 0) used = readWords(argv[1], words);

  double startTime = MPI_Wtime();
  int chunkSize = MAX_WORDS / processCount;
  MPI_Bcast(&used, 1, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Scatter(words, chunkSize * WORD_SIZE, MPI_CHAR, chunk, chunkSize * WORD_SIZE, MPI_CHAR, 0,
              MPI_COMM_WORLD);
  int filled = used - processId * chunkSize;
  if (filled > chunkSize) filled = chunkSize;
  int localCount = countIn(chunk, 0, filled, argv[2]);
  if (processId == 0) localCount += countIn(words, chunkSize * processCount, used, argv[2]);

  int total = localCount;
  if (strcmp(argv[3], "b1") == 0) {
    MPI_Reduce(&localCount, &total, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  } else if (processCount > 1) {
    if (processId != 0) {
      MPI_Recv(&total, 1, MPI_INT, processId - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      total += localCount;
    }
    MPI_Send(&total, 1, MPI_INT, (processId + 1) % processCount, 0, MPI_COMM_WORLD);
    if (processId == 0) {
      MPI_Recv(&total, 1, MPI_INT, processCount - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
  }

  if (processId == 0) {
    printf("Word Frequency: %s -> %d\n", argv[2], total);
    printf("time: %f\n", MPI_Wtime() - startTime);
  }
  MPI_Finalize();
  return 0;
}
