// Each rank adds up its share in a thread of its own, and that thread calls MPI.
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>

static void* add_up(void* total) {
  const int share = 10;
  MPI_Allreduce(&share, total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return NULL;
}

int main(int argc, char** argv) {
#ifdef FIXED
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
#else
  MPI_Init(&argc, &argv);
#endif
  int total = 0;
  pthread_t thread;
  pthread_create(&thread, NULL, add_up, &total);
  pthread_join(thread, NULL);
  printf("the total is %d\n", total);
  MPI_Finalize();
}
