#pragma once

#include "accounting/ledger.h"
#include "agent/connect.h"
#include "agent/cpu_confinement.h"
#include "agent/options.h"
#include "collectors/host_collector.h"
#include "collectors/objects/api_objects.h"
#include "collectors/objects/file_objects.h"
#include "collectors/objects/object_lister.h"
#include "kube/api_client.h"
#include "support/tar.h"

namespace nodeledger {

// Gives one-shot commands their Observations and API objects, from this host and the API server, from files, or from a
// capture. Construct it before any thread exists. Throws std::runtime_error if a file in the options is missing or
// invalid.
class Observer {
 public:
  struct Needs {
    bool host = true;
    bool rates = true;
    bool quotas = true;
    bool admission_defaults = false;
    std::set<Binding> quotas_of;  // see ListScope
    ObjectTap tap;                // sees each object that is read
    std::span<const HeldObject> laid_over;
    bool survives_bad_files = false;  // see ObjectFileSettings
    ClaimScope claims;
    bool pods_without_quotas = false;  // see ListScope
  };

  explicit Observer(Options options);

  Observation Observe(const Needs& needs);
  Ledger BuildLedger(Observation observation) const;

  void KeepOffPinnedCpus(const ZoneLedger& scan) { confinement_.KeepOff(scan); }

  // True if the command is about this machine or its capture, and not about the nodes of a cluster.
  [[nodiscard]] bool is_on_node() const { return is_on_node_; }
  // Throws std::runtime_error if the command is about a cluster, and there is none.
  void RequireSubject() const;

  ObjectSource& objects();
  // True if `objects` has what the agents and the aggregator publish, and no file changes its quotas.
  [[nodiscard]] bool has_published_objects() const {
    return options_.objects.empty() && (client_ || is_cluster_capture_);
  }
  // Null unless there is a live cluster.
  kube::ApiClient* api() { return client_ ? &*client_ : nullptr; }
  // Null also if files stand in for the cluster's objects.
  kube::ApiClient* live_api() { return api_objects_ ? api() : nullptr; }
  // Of --objects, as the last Observe read them.
  [[nodiscard]] const std::optional<FileCounts>& file_counts() const { return file_counts_; }
  // Call before each answer of a watch, so that an API server that has failed is asked again.
  void StartAfresh();

  // That of -n, or else the context's.
  [[nodiscard]] std::string ChosenNamespace() const;
  // Reads the command's argument: NAME, NAMESPACE/NAME, or either with kubectl's "pod/" before it.
  [[nodiscard]] PodName NamedPod() const;
  // That of -n, or else "" for all. Whoever may list `kind` only in the context's namespace gets that, with a warning.
  std::string NamespaceToList(const KindSpec& kind);

  // The options in effect. When a capture is replayed, they have the capture's paths and node name.
  [[nodiscard]] const Options& options() const { return options_; }

 private:
  void OpenCapture();
  void OpenNodeCapture(const std::string& folder);
  bool DecideSubject();
  ClusterObjects ReadObjects(const Needs& needs);
  Result<dra::Inputs> DraInputsOf(Result<dra::Objects> objects, bool is_of_host) const;
  void Measure(Observation& observation, Duration window);
  NodeEnforcement ReadEnforcement();

  Options options_;
  std::optional<UnpackedArchive> capture_;
  std::optional<JsonDocument> manifest_;
  bool is_cluster_capture_ = false;
  FileObjects::Settings files_;
  std::string context_namespace_;
  FoundCluster cluster_ = Failure{"a capture is read instead of the API server"};
  std::optional<kube::ApiClient> client_;
  std::optional<ApiObjects> api_objects_;
  std::optional<FileObjects> file_objects_;  // exactly one of these two is set
  std::optional<FileCounts> file_counts_;
  bool is_on_node_ = false;
  std::optional<HostCollector> host_;
  std::optional<UsageCollector> usage_;
  CpuConfinement confinement_;
};

}  // namespace nodeledger
