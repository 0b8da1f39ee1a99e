// Corners of MPI in which a tracer easily goes wrong. The argument picks one.
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank, size, value;
#define WORLD MPI_COMM_WORLD

static void own_fatal_handler(void) {
  MPI_Errhandler handler;
  MPI_Comm_get_errhandler(WORLD, &handler);
  if (handler != MPI_ERRORS_ARE_FATAL) return;
  MPI_Errhandler_free(&handler);
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
  if (rank == 0) MPI_Send(&value, 1, MPI_INT, size, 0, WORLD);  // past the last rank
  MPI_Barrier(WORLD);
}

static void chain_with_one_open_end(void) {
  MPI_Recv(&value, 1, MPI_INT, rank == 0 ? MPI_PROC_NULL : rank - 1, 0, WORLD, MPI_STATUS_IGNORE);
  if (rank < size - 1) MPI_Send(&value, 1, MPI_INT, rank + 1, 0, WORLD);
}

static int at_finalize(MPI_Comm comm, int key, void* attribute, void* state) {
  if (rank == 1) MPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
  return MPI_SUCCESS;
}

static void receive_in_a_callback(void) {
  int key;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_finalize, &key, NULL);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
  MPI_Comm_free_keyval(&key);
  if (rank == 0) MPI_Send(&value, 1, MPI_INT, 1, 0, WORLD);
}

static void large_counts(void) {
#if MPI_VERSION >= 4
  int pair[2] = {0};
  MPI_Datatype two;
  MPI_Type_contiguous_c(2, MPI_INT, &two);
  MPI_Type_commit(&two);
  if (rank == 0) MPI_Send_c(pair, 1, two, 1, 0, WORLD);
  if (rank == 1) MPI_Recv_c(pair, 2, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Bcast_c(pair, 1, two, 0, WORLD);
  MPI_Type_free(&two);
#endif
}

static char big[1 << 20];

static void detach_first(void) {
  static char attached[sizeof big + MPI_BSEND_OVERHEAD];
  void* address;
  MPI_Buffer_attach(attached, sizeof attached);
  MPI_Bsend(big, sizeof big, MPI_CHAR, 1 - rank, 0, WORLD);
  MPI_Buffer_detach(&address, &value);
  MPI_Recv(big, sizeof big, MPI_CHAR, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
}

static void all_receive_first(void) {
  MPI_Recv(&value, 1, MPI_INT, (rank + size - 1) % size, 0, WORLD, MPI_STATUS_IGNORE);
}

static MPI_Win window;

static void open_window(void) {
  int* memory;
  MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, WORLD, &memory, &window);
}

static void* put(void* unused) {
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
  MPI_Put(&value, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
  MPI_Win_unlock(0, window);
  return NULL;
}

static void put_from_a_thread(void) {
  pthread_t thread;
  open_window();
  pthread_create(&thread, NULL, put, NULL);
  pthread_join(thread, NULL);
  MPI_Win_free(&window);
}

static void threads_unused(void) { MPI_Barrier(WORLD); }

static void lock_held_at_a_barrier(void) {
  open_window();
  if (rank == 0) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
  MPI_Barrier(WORLD);
  if (rank == 1) put(NULL);
  MPI_Barrier(WORLD);
  if (rank == 0) MPI_Win_unlock(0, window);
  MPI_Win_free(&window);
}

static void nobody_completes(void) {
  MPI_Group all, other;
  const int peer = 1 - rank;
  open_window();
  MPI_Comm_group(WORLD, &all);
  MPI_Group_incl(all, 1, &peer, &other);
  MPI_Win_post(other, 0, window);
  MPI_Win_wait(window);
}

static void leaders_with_other_tags(void) {
  MPI_Comm half, both;
  MPI_Comm_split(WORLD, rank % 2, 0, &half);
  MPI_Intercomm_create(half, 0, WORLD, 1 - rank % 2, rank % 2, &both);
}

static void intercommunicator_from_groups(void) {
#if MPI_VERSION >= 4
  const int first = 0;
  MPI_Group all, sides[2];
  MPI_Comm both;
  MPI_Comm_group(WORLD, &all);
  MPI_Group_incl(all, 1, &first, &sides[0]);
  MPI_Group_excl(all, 1, &first, &sides[1]);
  MPI_Intercomm_create_from_groups(sides[rank > 0], 0, sides[rank == 0], 0, "both", MPI_INFO_NULL,
                                   MPI_ERRORS_RETURN, &both);
  MPI_Bcast(&value, 1, MPI_INT, rank == 0 ? MPI_ROOT : 0, both);
  if (rank == 2) MPI_Send(&value, 1, MPI_INT, 0, 0, both);
  if (rank == 0) MPI_Recv(&value, 1, MPI_INT, 1, 0, both, MPI_STATUS_IGNORE);
  MPI_Comm_free(&both);
  MPI_Group_free(&sides[0]);
  MPI_Group_free(&sides[1]);
  MPI_Group_free(&all);
#endif
}

static void datatype_held_twice(void) {
  MPI_Aint none;
  MPI_Datatype row, rows, row_again;
  MPI_Type_contiguous(3, MPI_INT, &row);
  MPI_Type_contiguous(2, row, &rows);
  MPI_Type_get_contents(rows, 1, 0, 1, &value, &none, &row_again);
  MPI_Type_free(&row_again);
  MPI_Type_free(&row);
  MPI_Type_free(&rows);
}

static void uneven_counts(void) {
  const int sent[2] = {0, 0}, expected[2] = {0, rank == 0}, places[2] = {0, 0};
  MPI_Alltoallv(&size, sent, places, MPI_INT, &value, expected, places, MPI_INT, WORLD);
}

int main(int argc, char** argv) {
  const int threads = strstr(argv[1], "thread") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
  MPI_Init_thread(&argc, &argv, threads, &value);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
#define CORNER(name) \
  if (strcmp(argv[1], #name) == 0) name();
  CORNER(own_fatal_handler) CORNER(chain_with_one_open_end) CORNER(receive_in_a_callback)
  CORNER(large_counts) CORNER(detach_first) CORNER(all_receive_first) CORNER(put_from_a_thread)
  CORNER(threads_unused) CORNER(lock_held_at_a_barrier) CORNER(nobody_completes)
  CORNER(leaders_with_other_tags) CORNER(uneven_counts) CORNER(datatype_held_twice)
  CORNER(intercommunicator_from_groups)
  return MPI_Finalize();
}
