#pragma once

#include <string>

namespace nodeledger {

// A private folder that goes, with all that is in it, when this does. Links in it are not followed.
class TemporaryFolder {
 public:
  // In TMPDIR, /tmp or /dev/shm: the last is all that a container with a read-only root has. Throws std::system_error.
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace nodeledger
