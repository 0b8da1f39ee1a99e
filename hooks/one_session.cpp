// Preloaded into mpiexec, to keep a job's ranks in one session.
//
// MPICH's launcher gives each rank a session of its own, which Linux schedules as a group of its
// own. A rank that yields beside a busy process then waits a whole slice for its turn.

#include <unistd.h>

extern "C" pid_t setsid() noexcept { return setpgid(0, 0) == 0 ? getpid() : -1; }
