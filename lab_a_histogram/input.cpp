// Reads the image and the matrix. The tuned program's readers are faster, and accept more forms.

#include "input.hpp"

#include <mpi.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>

namespace mpilab {

// The rest reads the input files. You do not need to change it.
void fail(const std::string& cause) {
  std::fprintf(stderr, "error: %s\n", cause.c_str());
  sleep(1);  // This gives mpirun time to show the message, before all the ranks are ended.
  MPI_Abort(MPI_COMM_WORLD, 1);
}

long next_number(std::istream& file) {
  for (std::string comment; (file >> std::ws).peek() == '#';) std::getline(file, comment);
  unsigned number = 0;
  return file >> number ? number : -1L;
}

std::vector<int> read_pixels(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  const int form = file.get() == 'P' ? file.get() : 0;  // P2 is text, and P5 is binary.
  const long width = next_number(file), height = next_number(file), white = next_number(file);
  if (!file || (form != '2' && form != '5')) fail(path + " is missing, or is not a PGM image");
  if (white > 255 || 1.0 * width * height > 1e9) fail(path + " is over 8 bits or 10^9 pixels");
  file.get();
  std::vector<int> pixels(width * height);
  for (int& grey : pixels) {
    grey = form == '5' ? file.get() : next_number(file);
    if (grey < 0 || grey > white) fail(path + " has a pixel that is missing or too bright");
  }
  return pixels;
}

std::vector<int> read_matrix(const std::string& path, std::size_t ranks) {
  std::ifstream file(path);
  std::vector<int> cells;
  for (char cell = 0; file >> cell;) {
    if (cell >= '0' && cell <= '9') cells.push_back(cell != '0');
  }
  if (!file.eof()) fail(path + " is missing, or cannot be read");
  if (cells.size() != ranks * ranks) fail(path + " must be square; run with -n set to its size");
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != cells[i % ranks * ranks + i / ranks]) fail(path + " must be symmetric");
  }
  return cells;
}

}  // namespace mpilab
