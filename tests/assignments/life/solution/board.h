// A board wraps round in both directions. Its cells are bytes, row after row.
char* read_board(const char* name, int* rows, int* columns);
void write_board(const char* name, const char* cells, int rows, int columns);
void update_row(const char* row, char* next, int columns);
