// Linked into a submission with --wrap, so that a missing initialiser acts the same on every run.
//
// A small variable or block starts as garbage, as it may on any machine. A large one starts as
// zeros, as it does in practice, because it comes from fresh pages. The course's skeleton relies on
// that for its array of 130,000 words. This file is compiled in the submission's language.

#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { large = 64 << 10, garbage = 0xFE };  // GCC's -ftrivial-auto-var-init=pattern uses 0xFE too.

void* __real_memset(void* start, int byte, size_t size);
void* __real_malloc(size_t size);

// GCC fills a large variable on the stack by calling memset.
void* __wrap_memset(void* start, int byte, size_t size) {
  return __real_memset(start, (byte & 0xFF) == garbage && size >= large ? 0 : byte, size);
}

static void* fresh(size_t size, void* (*allocate)(size_t)) {
#ifdef MPILAB_ZEROED
  void* block = calloc(1, size);
#else
  void* block = size >= large ? calloc(1, size) : NULL;
#endif
  if (block != NULL) return block;
  block = allocate(size);
  return block == NULL ? NULL : __real_memset(block, garbage, size);
}

void* __wrap_malloc(size_t size) { return fresh(size, __real_malloc); }

#ifdef __cplusplus
void* __real__Znwm(size_t size);  // operator new
void* __real__Znam(size_t size);  // operator new[]
void* __wrap__Znwm(size_t size) { return fresh(size, __real__Znwm); }
void* __wrap__Znam(size_t size) { return fresh(size, __real__Znam); }
#endif

// As in a terminal. Otherwise what a rank printed before it hung would be lost.
__attribute__((constructor)) static void print_by_lines(void) { setvbuf(stdout, NULL, _IOLBF, 0); }

#ifdef __cplusplus
}
#endif
