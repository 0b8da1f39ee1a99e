#include "board.h"

#include <stdio.h>
#include <stdlib.h>

char* read_board(const char* name, int* rows, int* columns) {
  FILE* file = fopen(name, "r");
  if (!file || fscanf(file, "%d %d", rows, columns) != 2) exit(1);
  char* cells = malloc(*rows * *columns);
  for (int i = 0; i < *rows * *columns; i++) {
    if (fscanf(file, " %c", &cells[i]) != 1) exit(1);
    cells[i] = cells[i] == '#';
  }
  fclose(file);
  return cells;
}

void write_board(const char* name, const char* cells, int rows, int columns) {
  FILE* file = fopen(name, "w");
  for (int i = 0; i < rows * columns; i++) {
    fprintf(file, "%d%c", cells[i], (i + 1) % columns ? ' ' : '\n');
  }
  fclose(file);
}

void update_row(const char* row, char* next, int columns) {
  for (int c = 0; c < columns; c++) {
    int alive = -row[c];
    for (int i = 0; i < 9; i++) {
      alive += row[(i / 3 - 1) * columns + (c + columns + i % 3 - 1) % columns];
    }
    next[c] = alive == 3 || (alive == 2 && row[c]);
  }
}
