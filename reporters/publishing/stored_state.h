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
  std::string writer;    // who else last wrote its content; empty if nobody is on record
};

// How a writer is named in a message.
inline std::string WriterName(const std::string& writer) { return writer.empty() ? "something else" : writer; }

// True if `version` is earlier than `other`. The versions of one object are numbers that rise.
bool IsEarlierVersion(const std::string& version, const std::string& other);

// Applies merge patches with whichever of the verbs patch and update the role grants. Roles that were made for other
// exporters grant only one. For one thread.
class PatchWriter {
 public:
  // Throws kube::ApiError.
  JsonDocument Apply(kube::Api& api, const std::string& path, const JsonOutput& patch, PublishStatus& status);

 private:
  bool prefers_update_ = false;
};

}  // namespace nodeledger
