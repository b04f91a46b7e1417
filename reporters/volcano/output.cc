#include "reporters/volcano/output.h"

#include "kube/api.h"
#include "reporters/publishing/object_keeper.h"
#include "reporters/publishing/object_publisher.h"
#include "reporters/volcano/numatopology.h"

namespace nodeledger {
namespace {

class NumatopologyOutput final : public NodeOutput {
 public:
  explicit NumatopologyOutput(const OutputContext& context)
      : keeper_({}, context.settings.node_name),
        publisher_(*context.cluster, keeper_, {"publishing the Numatopology", keeper_.Selector()}) {}

  void OnScan(const ScanReport& scan) override {
    if (keeper_.Offer(scan.publishable ? std::optional(BuildNumatopology(*scan.ledger)) : std::nullopt, scan.reason))
      publisher_.Wake();
  }

  Status Readiness() const override { return publisher_.status().health; }

  void AddMetrics(Exposition& out) const override {
    AddWrites("numatopology", "the Numatopology", publisher_.status(), out);
  }

 private:
  ObjectKeeper<NumatopologyFormat> keeper_;
  ObjectPublisher publisher_;
};

}  // namespace

std::unique_ptr<NodeOutput> MakeNumatopologyOutput(const OutputContext& context) {
  return context.settings.MayWrite() && context.cluster != nullptr ? std::make_unique<NumatopologyOutput>(context)
                                                                   : nullptr;
}

void WithdrawNumatopologies(Withdrawer& withdrawer) {
  const Withdrawal& request = withdrawer.request();
  if (request.keep_topologies) return;
  // Without Volcano, this ends in a 404, whatever our rights are.
  withdrawer.api().Get(NumatopologyFormat::kGroup);
  const std::string selector = request.node_name.empty() ? "" : kube::FieldEquals("metadata.name", request.node_name);
  std::vector<StoredNumatopology> all;
  try {
    all = kube::ListAs(withdrawer.api(), {NumatopologyFormat::kCollection, selector}, NumatopologyFormat::Decode);
  } catch (const kube::ApiError& error) {
    // An agent withdraws with its own account, which has this right if it has published.
    if (error.status() != kube::kForbidden || request.node_name.empty()) throw;
  }
  for (const StoredNumatopology& stored : all) {
    withdrawer.Try([&] {
      const std::string path = kube::ObjectPath(NumatopologyFormat::kCollection, stored.object.name);
      if (stored.is_ours && withdrawer.api().DeleteIfThere(path, stored.version))
        request.on_done("deleted Numatopology " + stored.object.name);
    });
  }
}

}  // namespace nodeledger
