#include "reporters/publishing/stored_state.h"

namespace nodeledger {

JsonDocument PatchWriter::Apply(kube::Api& api, const std::string& path, const JsonOutput& patch,
                                PublishStatus& status) {
  for (bool is_last_try = false;; is_last_try = true) {
    try {
      if (prefers_update_) {
        const JsonDocument current = api.Get(path);
        return api.Replace(path, JsonOutput::CopyOf(current.root()).Merge(patch).Compact());
      }
      const std::string text = patch.Compact();
      JsonDocument reply = api.MergePatch(path, text);
      status.patch_sizes.Observe(static_cast<double>(text.size()) / static_cast<double>(api.last_reply_size()));
      return reply;
    } catch (const kube::ApiError& error) {
      if (!prefers_update_) ++status.patch_failures;
      if (error.status() != kube::kForbidden) throw;
      prefers_update_ = !prefers_update_;
      if (is_last_try) throw;
    }
  }
}

}  // namespace nodeledger
