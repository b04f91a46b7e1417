#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "accounting/ledger.h"
#include "kube/cluster.h"
#include "reporters/events/sender.h"
#include "reporters/metrics/exposition.h"
#include "reporters/output_settings.h"
#include "reporters/publishing/publish_status.h"
#include "support/guarded.h"

namespace nodeledger {

// What the scan loop tells the outputs of one scan.
struct ScanReport {
  const ZoneLedger* ledger = nullptr;  // null if the scan failed
  Status publishable;                  // if this fails, schedulers must not be given the ledger
  bool has_current_objects = false;    // the pods and the Node are up to date
  PublishReason reason;
  Duration took{};
  Duration since_previous{};
  // Adds the pods and their use to `ledger`. That takes time, so call it only when there is need.
  std::function<std::shared_ptr<const Ledger>()> with_pods;
};

// One thing that the node agent keeps up to date: an API object, a file, or some metrics. Each has a row in
// agent/node/outputs.cc.
class NodeOutput {
 public:
  NodeOutput() = default;
  NodeOutput(const NodeOutput&) = delete;
  NodeOutput& operator=(const NodeOutput&) = delete;
  virtual ~NodeOutput() = default;

  // Runs on the scan loop's thread, so it must not wait for the API server.
  virtual void OnScan(const ScanReport& /*scan*/) {}
  // Runs on the usage loop's thread, after each pass over the cgroups.
  virtual void OnUsage(const Ledger& /*ledger*/) {}

  // Any thread may call these two. A failure makes the agent not ready.
  [[nodiscard]] virtual Status Readiness() const { return {}; }
  virtual void AddMetrics(Exposition& /*out*/) const {}
};

// Whether the NodeResourceTopology shows our figures, for the one other output that must know.
struct TopologySignal {
  std::atomic<bool> is_outdated = false;  // never set if the agent does not publish the topology
  Guarded<std::function<void()>> on_change;

  void Set(bool outdated) {
    is_outdated = outdated;
    on_change.With([](const std::function<void()>& listener) {
      if (listener) listener();
    });
  }
};

// What an output is made from. All of it outlives the output.
struct OutputContext {
  const OutputSettings& settings;
  kube::Cluster* cluster;  // null without an API server
  EventSender* events;     // null if the agent sends no Events
  TopologySignal& topology;
};

}  // namespace nodeledger
