// Small faults that the gallery has no lesson for, and some near misses. The argument picks one.
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static int rank, size;
#define WORLD MPI_COMM_WORLD

static void total_as_the_receive_count(void) {
  double share = rank, shares[64];
  MPI_Allgather(&share, 1, MPI_DOUBLE, shares, size, MPI_DOUBLE, WORLD);  // the total
}

static void another_type_for_its_own_block(void) {
  short votes[3] = {0};
  long all_votes[64];
  MPI_Allgather(votes, 3, MPI_SHORT, all_votes, 3, MPI_LONG, WORLD);  // shorts as longs
}

static void bytes_as_the_count(void) {
  static long limits[16];
  long limit = 100;
  if (rank == 1) MPI_Send(&limit, sizeof limit, MPI_LONG, 2, 0, WORLD);  // sizeof
  if (rank == 2) MPI_Recv(limits, 16, MPI_LONG, 1, 0, WORLD, MPI_STATUS_IGNORE);
}

static void two_communicators_for_one_sum(void) {
  MPI_Comm workers;
  MPI_Comm_split(WORLD, 0, rank, &workers);
  MPI_Allreduce(MPI_IN_PLACE, &size, 1, MPI_INT, MPI_SUM, rank == 2 ? WORLD : workers);
}

static void wait_for_nobody_after_writing(void) {
  MPI_File log;
  MPI_File_open(WORLD, "log.bin", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &log);
  MPI_File_write_at_all(log, 4 * rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_close(&log);
  MPI_Probe((rank + 1) % size, 9, WORLD, MPI_STATUS_IGNORE);  // never sent
}

static void one_rank_in_a_rare_collective(void) {
  MPI_Request pending;
  int counts[64] = {0}, mine;
  if (rank == 1) {
    MPI_Ireduce_scatter_block(counts, &mine, 1, MPI_INT, MPI_SUM, WORLD, &pending);  // alone
  } else {
    MPI_Recv(&mine, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
  }
  if (rank == 1) MPI_Wait(&pending, MPI_STATUS_IGNORE);
}

static void abort_at_once(void) {
  if (rank == size - 1) MPI_Abort(WORLD, 5);  // while others may still be starting
  MPI_Barrier(WORLD);
}

static void datatype_never_set(void) {
  MPI_Datatype particle = 0;
  if (rank == 1) MPI_Ssend(&size, 1, particle, 0, 0, WORLD);  // no such datatype
}

static void negative_block_length(void) {
  MPI_Datatype column;
  if (rank == 0) MPI_Type_vector(4, size - 5, 4, MPI_FLOAT, &column);  // an unrecorded call
}

static void nothing_attached(void) {
  if (rank == 2) MPI_Bsend(&size, 1, MPI_INT, 0, 0, WORLD);  // refused, so not lost
}

static void attached_buffer_freed(void) {
  char* room = malloc(500);
  int bytes;
  MPI_Buffer_attach(room, 500);
  free(room);  // before the detach
  MPI_Buffer_detach(&room, &bytes);
}

static void attached_buffer_too_short(void) {
  char* room = malloc(100);
  int bytes;
  MPI_Buffer_attach(room, 100 * sizeof(double));  // more than there is
  MPI_Buffer_detach(&room, &bytes);
  free(room);
}

static __attribute__((noinline)) void attach_a_local(void) {
  char room[500];
  MPI_Buffer_attach(room, sizeof room);  // lives too briefly
}

static void attached_buffer_gone(void) {
  attach_a_local();
  MPI_Bsend(&size, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
}

static void attached_twice_in_turn(void) {
  for (int bytes = 500; bytes <= 600; bytes += 100) {
    char* room = malloc(bytes);
    MPI_Buffer_attach(room, bytes);  // and taken back
    MPI_Buffer_detach(&room, &bytes);
    free(room);
  }
}

static void try_to_open(int mode) {
  MPI_File file;
  const int error = MPI_File_open(WORLD, "no-such-file", mode, MPI_INFO_NULL, &file);
  if (error == MPI_SUCCESS) MPI_File_close(&file);
}

static void modes_that_clash(void) { try_to_open(MPI_MODE_RDONLY | MPI_MODE_CREATE); }

static void file_that_may_not_exist(void) { try_to_open(MPI_MODE_RDONLY); }

static void own_rank_as_the_root(void) {
  MPI_Comm backwards;
  MPI_Comm_split(WORLD, 0, -rank, &backwards);
  MPI_Bcast(&size, 0, MPI_INT, rank, backwards);  // of another communicator
  MPI_Comm_free(&backwards);
}

static void nobody_is_mpi_root(void) {
  MPI_Comm team, both;
  MPI_Comm_split(WORLD, rank > 0, rank, &team);
  MPI_Intercomm_create(team, 0, WORLD, rank == 0, 0, &both);
  MPI_Bcast(&size, 1, MPI_INT, 0, both);  // from the other side
}

static void only_the_root_allocates(void) {
  static double weights[5];
  MPI_Bcast(rank == 0 ? weights : NULL, 5, MPI_DOUBLE, 0, WORLD);  // no memory
}

static void columns_dealt_out(void) {
  int grid[3][3] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}, mine[3];
  MPI_Datatype column;
  MPI_Type_vector(3, 1, 3, MPI_INT, &column);
  MPI_Type_commit(&column);
  for (int to = 1; rank == 0 && to < size; ++to) MPI_Send(&grid[0][to], 1, column, to, 0, WORLD);
  if (rank > 0) MPI_Recv(mine, 3, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Type_free(&column);
}

static void copy_of_a_freed_datatype(void) {
  float corners[8] = {0};
  MPI_Datatype box, kept;
  MPI_Type_contiguous(8, MPI_FLOAT, &box);
  MPI_Type_commit(&box);
  kept = box;
  MPI_Type_free(&box);  // gone for both
  MPI_Bcast(corners, 1, kept, 0, WORLD);
}

static void copy_of_a_freed_communicator(void) {
  MPI_Comm team, kept;
  MPI_Comm_dup(WORLD, &team);
  kept = team;
  MPI_Comm_free(&team);  // gone for all
  MPI_Barrier(kept);
}

static void freed_datatype_handed_out_again(void) {
  int count;
  MPI_Aint none;
  MPI_Datatype row, rows;
  MPI_Type_contiguous(3, MPI_INT, &row);
  MPI_Type_contiguous(2, row, &rows);
  MPI_Type_free(&row);
  MPI_Type_get_contents(rows, 1, 0, 1, &count, &none, &row);
  MPI_Type_size(row, &count);
  MPI_Type_free(&row);
  MPI_Type_free(&rows);
}

static void offsets_by_exclusive_scan(void) {
  int offset;
  MPI_Exscan(&size, &offset, 1, MPI_INT, MPI_SUM, WORLD);  // no result on rank 0
}

static void offer_withdrawn(void) {
  MPI_Request offer;
  MPI_Issend(&size, 1, MPI_INT, rank, 3, WORLD, &offer);
  MPI_Cancel(&offer);
  MPI_Request_free(&offer);
}

int main(int argc, char** argv) {
  if (strcmp(argv[1], "size_before_init") == 0) MPI_Comm_size(WORLD, &size);  // too early
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
#define SLIP(name) \
  if (strcmp(argv[1], #name) == 0) name();
  SLIP(total_as_the_receive_count) SLIP(another_type_for_its_own_block) SLIP(bytes_as_the_count)
  SLIP(two_communicators_for_one_sum) SLIP(wait_for_nobody_after_writing) SLIP(abort_at_once)
  SLIP(one_rank_in_a_rare_collective) SLIP(datatype_never_set) SLIP(negative_block_length)
  SLIP(nothing_attached) SLIP(columns_dealt_out) SLIP(offer_withdrawn)
  SLIP(only_the_root_allocates) SLIP(copy_of_a_freed_datatype) SLIP(copy_of_a_freed_communicator)
  SLIP(freed_datatype_handed_out_again) SLIP(offsets_by_exclusive_scan)
  SLIP(attached_buffer_freed) SLIP(attached_buffer_too_short) SLIP(attached_buffer_gone)
  SLIP(attached_twice_in_turn) SLIP(modes_that_clash) SLIP(file_that_may_not_exist)
  SLIP(own_rank_as_the_root) SLIP(nobody_is_mpi_root)
  return MPI_Finalize();
}
