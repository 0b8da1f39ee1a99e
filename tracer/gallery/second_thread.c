// The ranks add up their numbers.
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>

static void* add_up(void* number) {
  MPI_Allreduce(MPI_IN_PLACE, number, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return NULL;
}

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  int number = rank + 1;
#ifdef FIXED
  add_up(&number);
#else
  pthread_t helper;
  pthread_create(&helper, NULL, add_up, &number);
  pthread_join(helper, NULL);
#endif
  if (rank == 0) printf("the sum is %d\n", number);
  MPI_Finalize();
}
