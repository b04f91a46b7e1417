#include "support/temporary_folder.h"

#include <filesystem>

#include "support/environment.h"
#include "support/files.h"

namespace nodeledger {

TemporaryFolder::TemporaryFolder() {
  for (const std::string& parent : {Variable("TMPDIR"), std::string("/tmp"), std::string("/dev/shm")}) {
    path_ = JoinPath(parent, "nodeledger-XXXXXX");
    if (!parent.empty() && mkdtemp(path_.data()) != nullptr) return;
  }
  ThrowErrno("cannot create a folder in TMPDIR, /tmp or /dev/shm");
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace nodeledger
