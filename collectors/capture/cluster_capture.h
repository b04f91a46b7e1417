#pragma once

// A capture of a cluster's API objects. docs/captures.md gives the format.

#include <set>

#include "collectors/objects/file_objects.h"
#include "support/tar.h"

namespace nodeledger {

inline constexpr const char* kClusterManifestFile = "cluster.json";
inline constexpr const char* kClusterObjectsFolder = "objects";

struct ClusterCapture {
  struct Scope {
    std::string context_namespace;               // what is saved of a kind that may not be listed in all namespaces
    std::optional<std::set<std::string>> nodes;  // if set, only these nodes' own objects are saved
  };

  ArchiveFiles files;
  std::size_t objects = 0;
  std::map<std::string, FileObjects::Gap> gaps;
};

ClusterCapture CaptureCluster(ObjectSource& source, const ClusterCapture::Scope& scope);

struct OpenedClusterCapture {
  FileObjects::Settings objects;
  std::string context_namespace;
};

// `folder` is the unpacked archive. Throws std::runtime_error if the format is newer than this program understands.
OpenedClusterCapture OpenClusterCapture(const std::string& folder);

}  // namespace nodeledger
