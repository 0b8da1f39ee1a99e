#ifndef MATIO_H
#define MATIO_H

// A file has the numbers of rows and columns, and then the entries, row by row.
double* read_matrix(const char* path, int* rows, int* cols);
void write_matrix(const char* path, const double* entries, int rows, int cols);

#endif
