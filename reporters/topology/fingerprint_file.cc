#include "reporters/topology/fingerprint_file.h"

#include <algorithm>

#include "reporters/topology/fingerprint.h"
#include "support/files.h"
#include "support/json_output.h"
#include "support/log.h"

namespace nodeledger {

namespace {

class FingerprintFile final : public NodeOutput {
 public:
  explicit FingerprintFile(std::string path) : path_(std::move(path)) {}

  void OnScan(const ScanReport& scan) override {
    if (scan.publishable) Update(*scan.ledger);
  }

 private:
  void Update(const ZoneLedger& ledger) {
    std::vector<PodName> pods;
    pods.reserve(ledger.pods_seen_by_scheduler.size());
    for (const PodName* pod : ledger.pods_seen_by_scheduler) pods.push_back(*pod);
    std::ranges::sort(pods);
    if (pods == written_) return;
    const auto name = [](const PodName& pod) {
      return JsonOutput::Object().Set("Namespace", pod.ns).Set("Name", pod.name);
    };
    const JsonOutput status = JsonOutput::Object()
                                  .Set("fingerprintComputed", PodFingerprint(ledger.pods_seen_by_scheduler))
                                  .Set("pods", ArrayOf(pods, name))
                                  .Set("nodeName", ledger.snapshot->node_name);
    const Status saved = Attempt([&] { ReplaceFile(path_, status.Compact() + '\n'); });
    if (saved) written_ = std::move(pods);
    log_.Report(saved);
  }

  std::string path_;
  std::optional<std::vector<PodName>> written_;
  ProblemLog log_{"the fingerprint file"};
};

}  // namespace

std::unique_ptr<NodeOutput> MakeFingerprintFile(const OutputContext& context) {
  const std::string& path = context.settings.fingerprint_file;
  return path.empty() ? nullptr : std::make_unique<FingerprintFile>(path);
}

}  // namespace nodeledger
