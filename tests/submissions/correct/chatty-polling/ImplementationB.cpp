#include <mpi.h>
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <string>
using namespace std;

const static int ARRAY_SIZE = 130000;
using Lines = char[ARRAY_SIZE][16];
Lines lines, myLines;

void DoOutput(string word, int result) {
  cout << "Word Frequency: " << word << " -> " << result << endl;
}

int main(int argc, char* argv[]) {
  int processId, numberOfProcesses, wordCount = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &processId);
  MPI_Comm_size(MPI_COMM_WORLD, &numberOfProcesses);
  int last = numberOfProcesses - 1;

  if (processId == 0) {
    ifstream file(argv[1]);
    string w;
    while (file) {
      int c = file.get();
      if (c >= 'A' && c <= 'z') {
        w.push_back(c);
        continue;
      }
      if (w.size() > 0 && w.size() < 16 && wordCount < ARRAY_SIZE)
        strcpy(lines[wordCount++], w.c_str());
      w = "";
    }
    cout << "Read " << wordCount << " words" << endl;
  }
  MPI_Bcast(&wordCount, 1, MPI_INT, 0, MPI_COMM_WORLD);

  double start_time = MPI_Wtime();
  int each = wordCount / numberOfProcesses, leftover = wordCount % numberOfProcesses;
  int mySize = each;
  // hand the leftover words out one at a time
  if (processId == 0) {
    for (int i = 1; i <= leftover; i++)
      MPI_Send(lines[wordCount - i], 16, MPI_CHAR, i, 5, MPI_COMM_WORLD);
  } else if (processId <= leftover) {
    MPI_Recv(myLines[mySize++], 16, MPI_CHAR, 0, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  MPI_Scatter(lines, each * 16, MPI_CHAR, myLines, each * 16, MPI_CHAR, 0, MPI_COMM_WORLD);

  int myCount = 0, result = 0;
  for (int i = 0; i < mySize; i++)
    if (!strcmp(myLines[i], argv[2])) myCount++;
  cout << "Process " + to_string(processId) + " found " + argv[2] + " " + to_string(myCount) +
              " times\n"
       << flush;

  if (!strcmp(argv[3], "b1")) {
    MPI_Reduce(&myCount, &result, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  } else {
    // 1 -> 2 -> ... -> last -> 0
    if (processId != 1) {
      int from = processId == 0 ? last : processId - 1, flag = 0;
      while (!flag) {
        MPI_Iprobe(from, 6, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
        if (!flag) usleep(50);
      }
      MPI_Recv(&result, 1, MPI_INT, from, 6, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    result += myCount;
    if (processId != 0)
      MPI_Send(&result, 1, MPI_INT, processId == last ? 0 : processId + 1, 6, MPI_COMM_WORLD);
  }

  if (processId == 0) {
    double end_time = MPI_Wtime();
    cout << "Time: " << end_time - start_time << endl;
    DoOutput(argv[2], result);
  }
  cout << "Process " + to_string(processId) + " finished\n" << flush;
  MPI_Finalize();
  return 0;
}
