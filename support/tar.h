#pragma once

// Gzipped tar archives of plain files. libarchive would load ICU and libxml2 into every agent for the sake of this.

#include <functional>
#include <map>
#include <string>

#include "support/temporary_folder.h"

namespace nodeledger {

inline constexpr std::size_t kLargestArchive = 1ULL << 30U;  // unpacked
inline constexpr std::size_t kMostArchiveEntries = 200'000;

// Contents by relative path. A path that ends in a slash is an empty folder.
using ArchiveFiles = std::map<std::string, std::string>;

// Only its owner can read the result. Throws std::runtime_error, naming the file.
void WriteArchive(const std::string& path, const ArchiveFiles& files);

// An archive unpacked into a private temporary folder, which goes when this does. Only files and folders are made, so
// nothing can lead out of it: links and devices are passed over, and a path with .. is refused.
class UnpackedArchive {
 public:
  // Throws std::runtime_error, naming the file.
  explicit UnpackedArchive(const std::string& path);

  [[nodiscard]] const std::string& folder() const { return folder_.path(); }

 private:
  TemporaryFolder folder_;
};

}  // namespace nodeledger
