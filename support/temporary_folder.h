#pragma once

#include <string>

namespace nodeledger {

// A private folder. The destructor removes it with all its contents, without following symlinks.
class TemporaryFolder {
 public:
  // Tries TMPDIR, /tmp and then /dev/shm, which is the only writable one in a container with a read-only root
  // filesystem. Throws std::system_error.
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace nodeledger
