#include "reporters/topology/fingerprint_file.h"

#include <algorithm>

#include "reporters/json_output.h"
#include "reporters/topology/fingerprint.h"
#include "support/files.h"

namespace nodeledger {

void FingerprintFile::Update(const Ledger& ledger) {
  std::vector<PodName> pods = ledger.pods_seen_by_scheduler;
  std::ranges::sort(pods);
  if (pods == written_) return;
  const auto name = [](const PodName& pod) {
    return JsonOutput::Object().Set("Namespace", pod.ns).Set("Name", pod.name);
  };
  const JsonOutput status = JsonOutput::Object()
                                .Set("fingerprintComputed", PodFingerprint(pods))
                                .Set("pods", ArrayOf(pods, name))
                                .Set("nodeName", ledger.snapshot->node_name);
  const std::string failure = FailureOf([&] { ReplaceFile(path_, status.Compact() + '\n'); });
  if (failure.empty()) written_ = std::move(pods);
  log_.Report(failure);
}

}  // namespace nodeledger
