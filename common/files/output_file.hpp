#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace mpilab {

/// A file that appears whole or not at all: an older one stays as it is until commit().
/// Every member throws InputError on failure.
class OutputFile {
 public:
  explicit OutputFile(std::string path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  void commit();

 private:
  void check(bool succeeded) const;

  std::string path_;
  std::filesystem::path target_;  // empty for a device or pipe, which is written directly
  std::filesystem::path draft_;
  bool draft_has_name_ = false;
  int descriptor_ = -1;
};

void write_file(const std::string& path, std::string_view bytes);

/// Fails now, before any work is done, if `path` cannot be written or is one of `others`.
/// An empty `path` stands for an output that was not asked for.
void check_writable(const std::string& path, std::initializer_list<std::string> others = {});

}  // namespace mpilab
