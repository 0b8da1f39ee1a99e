// Goes before a failing submission, in C or C++, to take one suspected slip away.
//
// Each MPILAB_ macro chooses one mend. If the program is then right, the slip was the cause.
// Macros keep the calls on the student's own lines.

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef MPILAB_WRAP_PEERS
static int mpilab_peer(int peer, MPI_Comm comm) {
  int ranks = 0;
  MPI_Comm_size(comm, &ranks);
  return peer == -1 ? ranks - 1 : peer == ranks ? 0 : peer;
}
#else
#define mpilab_peer(peer, comm) peer
#endif

#ifdef MPILAB_ONE_TAG
#define mpilab_tag(tag) 0
#else
#define mpilab_tag(tag) tag
#endif

#ifdef MPILAB_FINALIZE
static void mpilab_finalize(void) {
  int done = 0;
  MPI_Finalized(&done);
  if (!done) MPI_Finalize();
}
#define MPI_Init(...) (atexit(mpilab_finalize), MPI_Init(__VA_ARGS__))
#endif

// Under MPILAB_ZEROED a datatype that does not fit its buffer is reported, and left as it is.
#if defined(MPILAB_FIT_TYPES) || defined(MPILAB_ZEROED)
// clang-format off
#define MPILAB_NUMBERS(X)                                                                       \
  X(short, MPI_SHORT) X(int, MPI_INT) X(long, MPI_LONG) X(long long, MPI_LONG_LONG)             \
  X(unsigned short, MPI_UNSIGNED_SHORT) X(unsigned, MPI_UNSIGNED)                               \
  X(unsigned long, MPI_UNSIGNED_LONG) X(unsigned long long, MPI_UNSIGNED_LONG_LONG)             \
  X(unsigned char, MPI_UNSIGNED_CHAR) X(char, MPI_CHAR) X(float, MPI_FLOAT)                     \
  X(double, MPI_DOUBLE) X(mpilab_bool, MPI_C_BOOL)
// clang-format on

#ifdef __cplusplus
typedef bool mpilab_bool;
template <class Pointer>
MPI_Datatype mpilab_type_of(Pointer) {
  return MPI_DATATYPE_NULL;
}
#define MPILAB_OVERLOADS(number, datatype)                         \
  inline MPI_Datatype mpilab_type_of(number*) { return datatype; } \
  inline MPI_Datatype mpilab_type_of(const number*) { return datatype; }
MPILAB_NUMBERS(MPILAB_OVERLOADS)
#else
typedef _Bool mpilab_bool;
#define MPILAB_CHOICES(number, datatype) number* : datatype, const number* : datatype,
#define mpilab_type_of(data) \
  _Generic((data), MPILAB_NUMBERS(MPILAB_CHOICES) default : MPI_DATATYPE_NULL)
#endif

// Numbers of one size and sort travel alike, whatever their sign. Floating ones count as negative.
static int mpilab_form(MPI_Datatype type) {
#define MPILAB_FORM(number, datatype) \
  if (type == datatype) return (int)sizeof(number) * ((number)0.5 == 0.5 ? -1 : 1);
  MPILAB_NUMBERS(MPILAB_FORM)
  return 0;
}

static MPI_Datatype mpilab_fit(MPI_Datatype given, MPI_Datatype fits, int line) {
  const int sent = mpilab_form(given), held = mpilab_form(fits);
  if (sent == 0 || sent == 1 || held == 0 || sent == held) return given;  // anything is bytes
  char names[2][MPI_MAX_OBJECT_NAME];
  int length = 0;
  MPI_Type_get_name(given, names[0], &length);
  MPI_Type_get_name(fits, names[1], &length);
  printf("\nmpilab-misfit %s %s line-%d\n", names[0], names[1], line);
#ifdef MPILAB_FIT_TYPES
  return fits;
#else
  return given;
#endif
}
#define MPILAB_TYPE(data, type) mpilab_fit(type, mpilab_type_of(data), __LINE__)
#else
#define MPILAB_TYPE(data, type) type
#endif

#define MPILAB_BUFFER(data, count, type) data, count, MPILAB_TYPE(data, type)
#define MPILAB_MESSAGE(data, count, type, peer, tag, comm) \
  MPILAB_BUFFER(data, count, type), mpilab_peer(peer, comm), mpilab_tag(tag)

#define MPI_Send(d, n, t, p, g, c) MPI_Send(MPILAB_MESSAGE(d, n, t, p, g, c), c)
#define MPI_Ssend(d, n, t, p, g, c) MPI_Ssend(MPILAB_MESSAGE(d, n, t, p, g, c), c)
#define MPI_Isend(d, n, t, p, g, c, r) MPI_Isend(MPILAB_MESSAGE(d, n, t, p, g, c), c, r)
#define MPI_Issend(d, n, t, p, g, c, r) MPI_Issend(MPILAB_MESSAGE(d, n, t, p, g, c), c, r)
#define MPI_Recv(d, n, t, p, g, c, s) MPI_Recv(MPILAB_MESSAGE(d, n, t, p, g, c), c, s)
#define MPI_Irecv(d, n, t, p, g, c, r) MPI_Irecv(MPILAB_MESSAGE(d, n, t, p, g, c), c, r)
#define MPI_Probe(p, g, c, s) MPI_Probe(mpilab_peer(p, c), mpilab_tag(g), c, s)
#define MPI_Sendrecv(d, n, t, p, g, d2, n2, t2, p2, g2, c, s) \
  MPI_Sendrecv(MPILAB_MESSAGE(d, n, t, p, g, c), MPILAB_MESSAGE(d2, n2, t2, p2, g2, c), c, s)
#define MPI_Bcast(d, n, t, root, c) MPI_Bcast(MPILAB_BUFFER(d, n, t), root, c)
#define MPI_Scatter(d, n, t, d2, n2, t2, root, c) \
  MPI_Scatter(MPILAB_BUFFER(d, n, t), MPILAB_BUFFER(d2, n2, t2), root, c)
#define MPI_Scatterv(d, counts, starts, t, d2, n2, t2, root, c) \
  MPI_Scatterv(d, counts, starts, MPILAB_TYPE(d, t), MPILAB_BUFFER(d2, n2, t2), root, c)

#ifdef MPILAB_SWAP_REDUCE
#define MPI_Reduce(in, out, n, t, op, root, c) MPI_Reduce(out, (void*)(in), n, t, op, root, c)
#else
#define MPI_Reduce(in, out, n, t, op, root, c) \
  MPI_Reduce(in, out, n, MPILAB_TYPE(out, MPILAB_TYPE(in, t)), op, root, c)
#endif
