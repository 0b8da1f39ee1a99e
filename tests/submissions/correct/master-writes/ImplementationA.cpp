/*
 * Part A
 * Step 1: build the tree. Step 2: add up the histograms towards the initiator.
 * Step 3: pass the total back down the tree, because process 0 writes the file.
 */
#include <mpi.h>

#include <cstdio>
#include <cstdlib>
#include <list>
#include <vector>

enum { TAG_TREE = 100, TAG_UP = 200, TAG_DOWN = 300 };

int next_number(FILE* fp) {
  int value = 0;
  fscanf(fp, " #%*[^\n]");
  fscanf(fp, "%d", &value);
  return value;
}

// Each node tells all its neighbours who its parent is. Those who name me are my children.
int build_tree(int my_rank, int initiator, const std::vector<int>& neighbours,
               std::list<int>& children) {
  int parent = -1, their_parent;
  size_t heard = 0;
  MPI_Status status;
  if (my_rank != initiator) {
    MPI_Recv(&their_parent, 1, MPI_INT, MPI_ANY_SOURCE, TAG_TREE, MPI_COMM_WORLD, &status);
    parent = status.MPI_SOURCE;
    heard++;
  }
  std::vector<MPI_Request> requests(neighbours.size());
  for (size_t i = 0; i < neighbours.size(); i++) {
    MPI_Isend(&parent, 1, MPI_INT, neighbours[i], TAG_TREE, MPI_COMM_WORLD, &requests[i]);
  }
  for (; heard < neighbours.size(); heard++) {
    MPI_Probe(MPI_ANY_SOURCE, TAG_TREE, MPI_COMM_WORLD, &status);
    int sender = status.MPI_SOURCE;
    MPI_Recv(&their_parent, 1, MPI_INT, sender, TAG_TREE, MPI_COMM_WORLD, &status);
    if (their_parent == my_rank) {
      children.push_back(sender);
    }
  }
  MPI_Waitall(requests.size(), requests.data(), MPI_STATUSES_IGNORE);
  return parent;
}

int main(int argc, char** argv) {
  int my_rank, world_size, pixel_count = 0;
  MPI_Init(NULL, NULL);
  MPI_Comm_size(MPI_COMM_WORLD, &world_size);
  MPI_Comm_rank(MPI_COMM_WORLD, &my_rank);
  int initiator = atoi(argv[3]);

  std::vector<int> pixels, matrix(world_size * world_size);
  if (my_rank == 0) {
    FILE* fp = fopen(argv[1], "r");
    fscanf(fp, "P2");
    pixel_count = next_number(fp);
    pixel_count *= next_number(fp);
    next_number(fp);
    pixels.resize(pixel_count + world_size);
    for (int i = 0; i < pixel_count; i++) {
      pixels[i] = next_number(fp);
    }
    fclose(fp);
    fp = fopen(argv[2], "r");
    for (size_t i = 0; i < matrix.size(); i++) {
      matrix[i] = next_number(fp);
    }
    fclose(fp);
  }
  MPI_Bcast(&pixel_count, 1, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Bcast(&matrix[0], matrix.size(), MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
  int block = pixel_count / world_size + 1;
  std::vector<int> my_pixels(block);
  MPI_Scatter(pixels.data(), block, MPI_INT, &my_pixels[0], block, MPI_INT, 0, MPI_COMM_WORLD);

  int totals[256] = {0}, received[256];
  for (int i = 0; i < block && my_rank * block + i < pixel_count; i++) {
    totals[my_pixels[i]] += 1;
  }

  std::vector<int> neighbours;
  for (int i = 0; i < world_size; i++) {
    if (matrix[my_rank * world_size + i] != 0) {
      neighbours.push_back(i);
    }
  }
  std::list<int> children;
  int parent = build_tree(my_rank, initiator, neighbours, children);

  for (size_t n = 0; n < children.size(); n++) {
    MPI_Recv(received, 256, MPI_INT, MPI_ANY_SOURCE, TAG_UP, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < 256; i++) {
      totals[i] += received[i];
    }
  }
  if (my_rank != initiator) {
    MPI_Send(totals, 256, MPI_INT, parent, TAG_UP, MPI_COMM_WORLD);
    MPI_Recv(totals, 256, MPI_INT, parent, TAG_DOWN, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
  for (int child : children) {
    MPI_Send(totals, 256, MPI_INT, child, TAG_DOWN, MPI_COMM_WORLD);
  }

  if (my_rank == 0) {
    FILE* fp = fopen(argv[4], "w");
    for (int i = 0; i < 256; i++) {
      fprintf(fp, "%d\n", totals[i]);
    }
    fclose(fp);
  }
  MPI_Finalize();
  return EXIT_SUCCESS;
}
