// Heat on a plate: each rank has one block of the cells, and swaps its edges with its neighbours.
//
//   mpicxx main.cpp -o Heat
//   mpirun -n 4 ./Heat 60 90 20

#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

// One rank's part of the plate. Its own cells are in the rows 1 to `rows` and the columns 1 to
// `columns`. Round them lies the halo: one more row or column on each side, which holds a copy of a
// neighbour's edge. Where the plate ends there is no neighbour, and the halo stays 0.
struct Block {
  MPI_Comm grid;                  // The ranks, arranged in rows and columns.
  int dims[2], coords[2];         // The shape of that grid, and this rank's place in it.
  int up, down, left, right;      // The neighbours' ranks, or MPI_PROC_NULL.
  int first_row, first_column;    // Where the block starts on the plate, counted from 0.
  int rows, columns;              // Its size, without the halo.
  std::vector<double> now, next;  // The heat of its cells at this step, and at the next one.
  MPI_Datatype column;            // One column of its own cells.
  MPI_Request requests[8];        // The messages that are on their way.
};

// The cells lie in memory row after row. This is the index of one of them in `now` and `next`.
int at(const Block& b, int row, int column) { return row * (b.columns + 2) + column; }

// Works out `next` for a rectangle of cells. The rectangle includes all four of its limits.
void update(Block& b, int top, int bottom, int left, int right) {
  for (int r = top; r <= bottom; ++r) {
    for (int c = left; c <= right; ++c) {
      // BEGIN SOLUTION 1: Set this cell of `b.next` to the average of five cells of `b.now`: the
      //   cell itself, and the cells above it, below it, to its left and to its right.
      // UNTIL THEN: b.next[at(b, r, c)] = b.now[at(b, r, c)];  // Delete this stand-in.
      const double around = b.now[at(b, r - 1, c)] + b.now[at(b, r + 1, c)] +
                            b.now[at(b, r, c - 1)] + b.now[at(b, r, c + 1)];
      b.next[at(b, r, c)] = 0.2 * (b.now[at(b, r, c)] + around);
      // END SOLUTION
    }
  }
}

void join_grid(Block& b) {
  // BEGIN SOLUTION 2: Arrange all the ranks in a grid of 2 dimensions that does not wrap round.
  //   Set `b.dims`, `b.grid` and `b.coords`, and then `b.up`, `b.down`, `b.left` and `b.right`.
  // UNTIL THEN: MPI_Comm_dup(MPI_COMM_SELF, &b.grid);  // Delete these three stand-in lines.
  // UNTIL THEN: b.dims[0] = b.dims[1] = 1;
  // UNTIL THEN: b.up = b.down = b.left = b.right = MPI_PROC_NULL;
  int rank = 0, ranks = 0;
  const int periods[2] = {0, 0};
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Dims_create(ranks, 2, b.dims);
  MPI_Cart_create(MPI_COMM_WORLD, 2, b.dims, periods, 0, &b.grid);
  MPI_Comm_rank(b.grid, &rank);
  MPI_Cart_coords(b.grid, rank, 2, b.coords);
  MPI_Cart_shift(b.grid, 0, 1, &b.up, &b.down);
  MPI_Cart_shift(b.grid, 1, 1, &b.left, &b.right);
  // END SOLUTION
}

void start_exchange(Block& b) {
  // BEGIN SOLUTION 3: For each of the four neighbours, start to receive its edge into the halo of
  //   `b.now`, and start to send it this block's edge. A row is `b.columns` items of MPI_DOUBLE,
  //   and a column is 1 item of `b.column`. Keep the eight requests in `b.requests`.
  // UNTIL THEN: for (int i = 0; i < 8; ++i) b.requests[i] = MPI_REQUEST_NULL;  // Delete this.
  const int rows = b.rows, columns = b.columns;
  MPI_Irecv(&b.now[at(b, 0, 1)], columns, MPI_DOUBLE, b.up, 0, b.grid, &b.requests[0]);
  MPI_Irecv(&b.now[at(b, rows + 1, 1)], columns, MPI_DOUBLE, b.down, 0, b.grid, &b.requests[1]);
  MPI_Irecv(&b.now[at(b, 1, 0)], 1, b.column, b.left, 0, b.grid, &b.requests[2]);
  MPI_Irecv(&b.now[at(b, 1, columns + 1)], 1, b.column, b.right, 0, b.grid, &b.requests[3]);
  MPI_Isend(&b.now[at(b, 1, 1)], columns, MPI_DOUBLE, b.up, 0, b.grid, &b.requests[4]);
  MPI_Isend(&b.now[at(b, rows, 1)], columns, MPI_DOUBLE, b.down, 0, b.grid, &b.requests[5]);
  MPI_Isend(&b.now[at(b, 1, 1)], 1, b.column, b.left, 0, b.grid, &b.requests[6]);
  MPI_Isend(&b.now[at(b, 1, columns)], 1, b.column, b.right, 0, b.grid, &b.requests[7]);
  // END SOLUTION
}

void describe_column(Block& b) {
  // BEGIN SOLUTION 4: Make `b.column` a type for `b.rows` doubles, each one whole row of `b.now`
  //   after the one before, and commit it.
  // UNTIL THEN: MPI_Type_dup(MPI_DOUBLE, &b.column);  // Delete this stand-in.
  MPI_Type_vector(b.rows, 1, b.columns + 2, MPI_DOUBLE, &b.column);
  MPI_Type_commit(&b.column);
  // END SOLUTION
}

void take_step(Block& b) {
  MPI_Status statuses[8];
  start_exchange(b);
  // BEGIN SOLUTION 5: Update the inner cells, which need no halo, while the messages travel. Then
  //   wait for the messages, and update the rim: the first and last rows and columns.
  // UNTIL THEN: MPI_Waitall(8, b.requests, statuses);  // Replace these two stand-in lines.
  // UNTIL THEN: update(b, 1, b.rows, 1, b.columns);
  update(b, 2, b.rows - 1, 2, b.columns - 1);
  MPI_Waitall(8, b.requests, statuses);
  update(b, 1, 1, 1, b.columns);
  update(b, b.rows, b.rows, 1, b.columns);
  update(b, 2, b.rows - 1, 1, 1);
  update(b, 2, b.rows - 1, b.columns, b.columns);
  // END SOLUTION
  b.now.swap(b.next);
}

// The rest of the program is finished. It fills the block, takes the steps and prints the results.

// A hot disc and a warm bar, on a grainy background that makes every cell of a halo matter.
double heat_at_start(long row, long column, long rows, long columns) {
  const long y = 100 * row / rows, x = 100 * column / columns;
  const long grain = (7 * row * row + 13 * column * column + 5 * row * column + 3 * row) % 89;
  const bool in_disc = (y - 36) * (y - 36) + 2 * (x - 30) * (x - 30) < 600;
  const bool in_bar = y >= 62 && y < 82 && x >= 46 && x < 90;
  return 1 + grain / 5.0 + (in_disc ? 80 : in_bar ? 55 : 0);
}

// Takes this rank's share of a plate. The shares differ by at most one row and one column.
void fill(Block& b, long rows, long columns) {
  b.first_row = rows * b.coords[0] / b.dims[0];
  b.first_column = columns * b.coords[1] / b.dims[1];
  b.rows = rows * (b.coords[0] + 1) / b.dims[0] - b.first_row;
  b.columns = columns * (b.coords[1] + 1) / b.dims[1] - b.first_column;
  b.now.resize(at(b, b.rows + 2, 0));
  b.next.resize(b.now.size());
  for (int r = 1; r <= b.rows; ++r) {
    for (int c = 1; c <= b.columns; ++c) {
      const int row = b.first_row + r - 1, column = b.first_column + c - 1;
      b.now[at(b, r, c)] = heat_at_start(row, column, rows, columns);
    }
  }
}

void print_sums(const Block& b, int rank) {
  double mine[3] = {0, 0, 0}, sums[3] = {0, 0, 0}, my_hottest = 0, hottest = 0;
  for (int r = 1; r <= b.rows; ++r) {
    for (int c = 1; c <= b.columns; ++c) {
      const double heat = b.now[at(b, r, c)];
      mine[0] += heat;
      mine[1] += heat * ((b.first_row + r) + 3 * (b.first_column + c));
      mine[2] += heat * heat;
      my_hottest = std::max(my_hottest, heat);
    }
  }
  MPI_Reduce(mine, sums, 3, MPI_DOUBLE, MPI_SUM, 0, b.grid);
  MPI_Reduce(&my_hottest, &hottest, 1, MPI_DOUBLE, MPI_MAX, 0, b.grid);
  if (rank != 0) return;
  std::printf("total heat: %.12g\nweighted sum: %.12g\n", sums[0], sums[1]);
  std::printf("sum of squares: %.12g\nhottest cell: %.12g\n", sums[2], hottest);
}

// Each rank paints its block on a black picture of the plate, and rank 0 gets their sum.
bool write_picture(const Block& b, int rank, int rows, int columns, const char* name) {
  const int cells = rows * columns;
  std::vector<unsigned char> mine(cells), all(cells);
  for (int r = 1; r <= b.rows; ++r) {
    for (int c = 1; c <= b.columns; ++c) {
      mine[(b.first_row + r - 1) * columns + b.first_column + c - 1] = 2.55 * b.now[at(b, r, c)];
    }
  }
  MPI_Reduce(mine.data(), all.data(), cells, MPI_UNSIGNED_CHAR, MPI_SUM, 0, b.grid);
  if (rank != 0) return true;
  std::FILE* file = std::fopen(name, "w");
  if (file == nullptr) return false;
  std::fprintf(file, "P2\n%d %d\n255\n", columns, rows);
  for (const int grey : all) std::fprintf(file, "%d\n", grey);
  const bool written = std::ferror(file) == 0;
  return std::fclose(file) == 0 && written;
}

// A whole number from 0 to a million, or -1 if the text is anything else.
int number_in(const char* text) {
  char* rest = nullptr;
  const long number = std::strtol(text, &rest, 10);
  return rest == text || *rest != '\0' || number < 0 || number > 1000000 ? -1 : number;
}

int run(Block& b, int argc, char** argv) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const bool counted = argc == 4 || argc == 5;
  const int rows = counted ? number_in(argv[1]) : -1, columns = counted ? number_in(argv[2]) : -1;
  const int steps = counted ? number_in(argv[3]) : -1;
  if (rows < 1 || columns < 1 || steps < 0 || rows > 1000000000 / columns) {
    if (rank == 0) {
      std::fprintf(stderr,
                   "error: give ROWS COLUMNS STEPS [PICTURE]. The first three are whole numbers up "
                   "to 10^6, and the plate must have from 1 to 10^9 cells\n");
    }
    return 2;
  }
  if (b.dims[0] > rows || b.dims[1] > columns) {
    if (rank == 0) {
      std::fprintf(stderr, "error: %d x %d cells are too few for a grid of %d x %d ranks\n", rows,
                   columns, b.dims[0], b.dims[1]);
    }
    return 2;
  }

  fill(b, rows, columns);
  describe_column(b);
  const double start = MPI_Wtime();
  for (int step = 0; step < steps; ++step) take_step(b);
  const double seconds = MPI_Wtime() - start;
  MPI_Type_free(&b.column);

  print_sums(b, rank);
  if (rank == 0) std::printf("time: %f\n", seconds);
  if (argc == 5 && !write_picture(b, rank, rows, columns, argv[4])) {
    std::fprintf(stderr, "error: cannot write the picture %s\n", argv[4]);
    return 1;
  }
  return 0;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  Block b = {};  // Every number in it starts as 0.
  join_grid(b);
  const int status = run(b, argc, argv);
  MPI_Comm_free(&b.grid);
  MPI_Finalize();
  return status;
}
