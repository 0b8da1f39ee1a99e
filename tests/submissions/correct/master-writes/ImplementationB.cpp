/*
 * Part B
 * The whole table is scattered, used or not. Empty entries never match.
 */
#include <mpi.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

const int TABLE_SIZE = 130000;
const int ENTRY_SIZE = 16;

void fill_table(const char* file_name, char* table) {
  FILE* fp = fopen(file_name, "r");
  char word[256];
  int used = 0;
  fscanf(fp, "%*[^A-z]");
  while (used < TABLE_SIZE && fscanf(fp, "%255[A-z]%*[^A-z]", word) == 1) {
    if (strlen(word) < ENTRY_SIZE) {
      strcpy(table + ENTRY_SIZE * used++, word);
    }
  }
  fclose(fp);
}

int main(int argc, char** argv) {
  int my_rank, world_size;
  MPI_Init(NULL, NULL);
  MPI_Comm_size(MPI_COMM_WORLD, &world_size);
  MPI_Comm_rank(MPI_COMM_WORLD, &my_rank);

  int bytes = (TABLE_SIZE / world_size + 1) * ENTRY_SIZE;
  char* table = NULL;
  char* my_part = (char*)malloc(bytes);
  char search[64] = "";
  if (my_rank == 0) {
    table = (char*)calloc(world_size, bytes);
    fill_table(argv[1], table);
    snprintf(search, sizeof(search), "%s", argv[2]);
  }

  double start = MPI_Wtime();
  MPI_Scatter(table, bytes, MPI_CHAR, my_part, bytes, MPI_CHAR, 0, MPI_COMM_WORLD);
  MPI_Bcast(search, sizeof(search), MPI_CHAR, 0, MPI_COMM_WORLD);
  int matches = 0, answer = 0;
  for (int at = 0; at < bytes; at += ENTRY_SIZE) {
    if (strcmp(my_part + at, search) == 0) {
      matches++;
    }
  }

  if (strcmp(argv[3], "b1") == 0) {
    MPI_Reduce(&matches, &answer, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  } else {
    // One hop per turn.
    for (int sender = 0; sender < world_size; sender++) {
      int receiver = (sender + 1) % world_size;
      if (my_rank == sender) {
        answer += matches;
        MPI_Send(&answer, 1, MPI_INT, receiver, sender, MPI_COMM_WORLD);
      } else if (my_rank == receiver) {
        MPI_Recv(&answer, 1, MPI_INT, sender, sender, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      }
    }
  }
  MPI_Barrier(MPI_COMM_WORLD);

  if (my_rank == 0) {
    printf("Running %s on %d processes\n", argv[3], world_size);
    printf("Word Frequency: %s -> %d\n", search, answer);
    printf("MPI time: %lf seconds\n", MPI_Wtime() - start);
  }
  free(table);
  free(my_part);
  MPI_Finalize();
  return EXIT_SUCCESS;
}
