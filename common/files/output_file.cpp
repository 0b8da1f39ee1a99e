#include "common/files/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>
#include <utility>

#include "common/command/errors.hpp"

namespace mpilab {
namespace fs = std::filesystem;
namespace {

fs::path resolve(const std::string& path) {
  std::error_code ignored;  // opening the file reports it
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

bool is_stream(const std::string& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

}  // namespace

OutputFile::OutputFile(std::string path) : path_(std::move(path)) {
  if (is_stream(path_)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
    check(descriptor_ >= 0);
    return;
  }
  struct stat old{};
  const bool replaces = stat(path_.c_str(), &old) == 0;
  check(replaces ? access(path_.c_str(), W_OK) == 0 : errno == ENOENT);
  if (S_ISDIR(old.st_mode)) throw InputError("{}: this is a directory, not a file", path_);

  // A nameless draft vanishes even if the process is killed. NFS has none, so there it is named.
  target_ = resolve(path_);
  draft_ = target_.parent_path() / fmt::format(".mpilab-{:08x}", std::random_device{}());
  descriptor_ = open(target_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor_ < 0) {
    descriptor_ = open(draft_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    check(descriptor_ >= 0);
    draft_has_name_ = true;
  }
  if (replaces) fchmod(descriptor_, old.st_mode & ACCESSPERMS);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (draft_has_name_) unlink(draft_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    check(written >= 0);
    bytes.remove_prefix(written);
  }
}

void OutputFile::commit() {
  if (target_.empty()) return;
  if (!draft_has_name_) {
    const std::string nameless = fmt::format("/proc/self/fd/{}", descriptor_);
    check(linkat(AT_FDCWD, nameless.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) == 0);
    draft_has_name_ = true;
  }
  check(close(std::exchange(descriptor_, -1)) == 0);
  check(rename(draft_.c_str(), target_.c_str()) == 0);
  draft_has_name_ = false;
}

void OutputFile::check(bool succeeded) const {
  if (!succeeded) throw InputError("{}: cannot write it: {}", path_, std::strerror(errno));
}

void write_file(const std::string& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

void check_writable(const std::string& path, std::initializer_list<std::string> others) {
  if (path.empty() || is_stream(path)) return;
  const OutputFile never_committed(path);
  for (const std::string& other : others) {
    if (!other.empty() && resolve(path) == resolve(other)) {
      throw InputError("{}: this file is named twice, and writing it would lose the other", path);
    }
  }
}

}  // namespace mpilab
