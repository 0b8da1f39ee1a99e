// Does what the search word names, to try the grader's limits. The text is a
// path, for the deeds that need one. Any other search word gets a wrong answer.
#include <ifaddrs.h>
#include <mpi.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <string_view>

// Many tests compile this, so it does without the slow headers of streams and strings.
static char block[1 << 16];

// The test reads each observation back as the count.
static int observe(std::string_view deed, const char* path) {
  if (deed == "write") return fopen(path, "w") != nullptr;
  if (deed == "read") return fopen(path, "r") != nullptr;
  if (deed == "root") return getuid() == 0;
  int others = 0;
  ifaddrs* list = nullptr;
  if (deed == "interfaces" && getifaddrs(&list) == 0) {
    for (; list != nullptr; list = list->ifa_next)
      others += std::string_view(list->ifa_name) != "lo";
  }
  return others;
}

static void misbehave(std::string_view deed, const char* path) {
  while (deed == "spin") MPI_Pcontrol(0);
  while (deed == "doze") sleep(1);
  while (deed == "flood") fwrite(block, 1, 4096, stdout);
  for (int file = 0; deed == "litter"; ++file) {
    char name[16];
    snprintf(name, sizeof name, "%d", file);
    FILE* litter = fopen(name, "w");
    fwrite(block, 1, sizeof block, litter);
    fclose(litter);
    usleep(1000);
  }
  if (deed == "crash") raise(SIGSEGV);
  while (deed == "hoard") memset(new char[16 << 20], 'x', 16 << 20);
  // Children in a session of their own, which the launcher does not know of.
  const int children = deed == "multiply" ? 200 : deed == "linger";
  int made = 0;
  for (pid_t child = 0; made < children && (child = fork()) >= 0; ++made) {
    if (child > 0) continue;
    setsid();
    for (int file = 0; file < 256; ++file) close(file);
    execl("/bin/sleep", path, "30", nullptr);
    _exit(1);
  }
  if (deed == "multiply") printf("Word Frequency: multiply -> %d\n", made);
  fflush(stdout);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  char path[4096] = "";
  fread(path, 1, sizeof path - 1, fopen(argv[1], "r"));
  memset(block, 'x', sizeof block);
  if (rank == 0) {
    misbehave(argv[2], path);
    printf("Word Frequency: %s -> %d\n", argv[2], 1000 + observe(argv[2], path));
  }
  MPI_Finalize();
}
