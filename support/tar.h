#pragma once

// Gzipped tar archives of plain files. We avoid libarchive because it would load ICU and libxml2 into every agent.

#include <map>
#include <string>

#include "support/temporary_folder.h"

namespace nodeledger {

inline constexpr std::size_t kLargestArchive = 1ULL << 30U;  // unpacked
inline constexpr std::size_t kMostArchiveEntries = 200'000;

// File contents, keyed by relative path. A path that ends in a slash is an empty folder.
using ArchiveFiles = std::map<std::string, std::string>;

// Gives the archive mode 0600, so only its owner can read it. The path "-" is standard output. Throws
// std::runtime_error, naming the file.
void WriteArchive(const std::string& path, const ArchiveFiles& files);

// An archive unpacked into a private temporary folder, which the destructor removes. No entry can escape the folder:
// links and devices are skipped, and a path that is absolute or contains ".." is refused.
class UnpackedArchive {
 public:
  // Throws std::runtime_error, naming the file.
  explicit UnpackedArchive(const std::string& path);

  [[nodiscard]] const std::string& folder() const { return folder_.path(); }

 private:
  TemporaryFolder folder_;
};

}  // namespace nodeledger
