/* What a student's program includes. SimGrid's mpi.h also defines SEED and other common names. */
#pragma once

#ifndef __cplusplus
#define SMPI_HELPERS_INTERNAL_H /* That header does not compile as strict C. */
#endif

#include <smpi/smpi.h>

/* SimGrid cannot reduce its own. */
#undef MPI_CXX_BOOL
#define MPI_CXX_BOOL MPI_C_BOOL
