#pragma once

#include "accounting/ledger.h"
#include "agent/connect.h"
#include "agent/options.h"
#include "collectors/host_collector.h"
#include "collectors/objects/cluster_objects.h"
#include "kube/api_client.h"
#include "support/tar.h"

namespace nodeledger {

// Gives one-shot commands their Observations, from this host and the API server, from files, or from a capture.
// Construct it before any thread exists. Throws std::runtime_error if a file in the options is missing or invalid.
class Observer {
 public:
  struct Needs {
    bool host = true;
    bool rates = true;
    bool quotas = true;
    bool admission_defaults = false;
    ObjectTap tap;  // sees each object that is read
  };

  explicit Observer(Options options);

  Observation Observe(const Needs& needs);
  Ledger BuildLedger(Observation observation) const;

  // Null unless there is a live cluster.
  kube::ApiClient* api() { return client_ ? &*client_ : nullptr; }
  // The options in effect. When a capture is replayed, they have the capture's paths and node name.
  [[nodiscard]] const Options& options() const { return options_; }
  // As of the last call of Observe.
  [[nodiscard]] const AdmissionDefaults& admission_defaults() const { return defaults_; }

 private:
  void OpenCapture();
  ClusterObjects ReadObjects(const Needs& needs);
  UsageWindow MeasureUsage(const Snapshot& snapshot, Duration window);
  NodeEnforcement ReadEnforcement();

  Options options_;
  std::optional<UnpackedArchive> capture_;
  std::optional<JsonDocument> manifest_;
  FoundCluster cluster_ = Failure{"a capture is read instead of the API server"};
  std::optional<kube::ApiClient> client_;
  std::optional<HostCollector> host_;
  std::optional<UsageCollector> usage_;
  AdmissionDefaults defaults_;
};

}  // namespace nodeledger
