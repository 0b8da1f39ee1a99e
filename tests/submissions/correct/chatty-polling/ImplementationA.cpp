#include <mpi.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>
using namespace std;

const int JOIN = 10, YES = 11, NO = 12, RESULT = 13, EXTRA = 14;

int main(int argc, char* argv[]) {
  int processId, numberOfProcesses;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &processId);
  MPI_Comm_size(MPI_COMM_WORLD, &numberOfProcesses);
  if (argc != 5) {
    if (processId == 0) cout << "ERROR: Incorrect number of arguments." << endl;
    MPI_Finalize();
    return 0;
  }
  int initiator = atoi(argv[3]);
  int last = numberOfProcesses - 1;
  int* inputImage = NULL;
  int* adjacency = new int[numberOfProcesses * numberOfProcesses];
  int imageSize = 0;

  if (processId == 0) {
    ifstream file(argv[1]);
    string workString;
    getline(file, workString);
    if (file.peek() == '#') getline(file, workString);
    int w, h, shades;
    file >> w >> h >> shades;
    imageSize = w * h;
    inputImage = new int[imageSize];
    for (int i = 0; i < imageSize; i++) file >> inputImage[i];
    cout << "Histogram of " << argv[1] << " using " << numberOfProcesses << " processes" << endl;
    ifstream matrixFile(argv[2]);
    int k = 0;
    for (char c; matrixFile >> c;)
      if (c == '0' || c == '1') adjacency[k++] = c - '0';
    for (int i = 1; i <= last; i++) MPI_Send(&imageSize, 1, MPI_INT, i, 0, MPI_COMM_WORLD);
  } else {
    MPI_Recv(&imageSize, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }

  // the last process gets the leftovers
  int chunkSize = imageSize / numberOfProcesses, leftover = imageSize % numberOfProcesses;
  int* chunk = new int[chunkSize + leftover];
  int mySize = chunkSize;
  if (leftover > 0 && processId == 0)
    MPI_Send(inputImage + imageSize - leftover, leftover, MPI_INT, last, EXTRA, MPI_COMM_WORLD);
  if (leftover > 0 && processId == last) {
    MPI_Recv(chunk + chunkSize, leftover, MPI_INT, 0, EXTRA, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    mySize += leftover;
  }
  int* neighbors = new int[numberOfProcesses];
  MPI_Scatter(inputImage, chunkSize, MPI_INT, chunk, chunkSize, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Scatter(adjacency, numberOfProcesses, MPI_INT, neighbors, numberOfProcesses, MPI_INT, 0,
              MPI_COMM_WORLD);
  cout << "Process " << processId << " got " << mySize << " pixels" << endl;

  int histogram[256] = {0};
  for (int i = 0; i < mySize; i++) histogram[chunk[i]]++;

  MPI_Request* requests = new MPI_Request[2 * numberOfProcesses];
  int sent = 0, parent = -1, answersLeft = 0, joinsLeft = 0, childrenLeft = 0;
  bool visited = processId == initiator, asked = false;
  char nothing = 0;
  for (int i = 0; i <= last; i++) joinsLeft += neighbors[i];

  // everybody asks all their neighbors, so I know how many JOINs to expect
  while (!asked || answersLeft > 0 || joinsLeft > 0 || childrenLeft > 0) {
    if (visited && !asked) {
      for (int i = 0; i <= last; i++) {
        if (neighbors[i] == 1) {
          MPI_Isend(&nothing, 1, MPI_CHAR, i, JOIN, MPI_COMM_WORLD, &requests[sent++]);
          answersLeft++;
        }
      }
      asked = true;
    }
    int flag;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &flag, &status);
    if (!flag) {
      usleep(100);
      continue;
    }
    int from = status.MPI_SOURCE, tag = status.MPI_TAG;
    if (tag == RESULT) {
      int temp[256];
      MPI_Recv(temp, 256, MPI_INT, from, tag, MPI_COMM_WORLD, &status);
      for (int i = 0; i < 256; i++) histogram[i] += temp[i];
      childrenLeft--;
      continue;
    }
    char ignored;
    MPI_Recv(&ignored, 1, MPI_CHAR, from, tag, MPI_COMM_WORLD, &status);
    if (tag == JOIN) {
      MPI_Isend(&nothing, 1, MPI_CHAR, from, visited ? NO : YES, MPI_COMM_WORLD, &requests[sent++]);
      if (!visited) parent = from;
      visited = true;
      joinsLeft--;
    } else {
      answersLeft--;
      if (tag == YES) childrenLeft++;
    }
  }
  MPI_Waitall(sent, requests, MPI_STATUSES_IGNORE);
  cerr << "DEBUG " << processId << ": parent is " << parent << endl;

  if (processId == initiator) {
    ofstream ofile(argv[4]);
    for (int i = 0; i < 256; i++) ofile << histogram[i] << "\n";
    cout << "done!!" << endl;
  } else {
    MPI_Send(histogram, 256, MPI_INT, parent, RESULT, MPI_COMM_WORLD);
  }
  MPI_Finalize();
  return 0;
}
