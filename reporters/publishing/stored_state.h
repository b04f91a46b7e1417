#pragma once

#include <string>

#include "kube/api.h"
#include "reporters/publishing/publish_status.h"
#include "support/json_output.h"

namespace nodeledger {

// What an ObjectKeeper needs to know of any stored object.
struct StoredState {
  std::string version;
  bool is_ours = false;  // we wrote its content last
  std::string writer;    // the last other field manager to write its content; empty if there is none
};

// How a writer is named in a message.
inline std::string WriterName(const std::string& writer) { return writer.empty() ? "something else" : writer; }

// Applies a merge patch with the verb patch or update, whichever RBAC allows.
// The roles of other exporters grant only one of the two. Not thread-safe.
class PatchWriter {
 public:
  // Throws kube::ApiError.
  JsonDocument Apply(kube::Api& api, const std::string& path, const JsonOutput& patch, PublishStatus& status);

 private:
  bool prefers_update_ = false;
};

}  // namespace nodeledger
