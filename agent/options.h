#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "accounting/enforcement/state.h"
#include "accounting/scheduler_view.h"
#include "accounting/time.h"
#include "collectors/kubelet/kubelet_reader.h"
#include "collectors/usage/usage_collector.h"
#include "reporters/topology/object.h"

namespace nodeledger {

enum ExitCode : int {
  kExitSuccess = 0,
  kExitFindings = 1,  // `check` found errors, or the pod does not fit
  kExitFailure = 2,   // a bad flag or named file, or no answer could be had
};

struct Options {
  enum class Command { kAgent, kAggregate, kDump, kCheck, kRelease, kZones, kPods, kQuotas, kExplain, kFit, kCapture };

  Command command = Command::kAgent;
  std::string argument;        // the pod to explain, the file to fit, or the capture to write
  std::string output;          // json, yaml, wide or empty
  std::string ns;              // empty for all
  std::string published_node;  // of `zones --node`
  bool watch = false;

  std::string from;
  std::string node_name;
  bool is_node_named = false;  // by the flag or the environment
  KubeletPaths kubelet;
  UsageSettings usage;  // without credentials
  std::string kubeconfig;
  std::vector<std::string> objects;

  Duration sample = std::chrono::seconds(1);
  Duration interval = std::chrono::seconds(60);
  Duration usage_interval = std::chrono::seconds(10);
  std::string listen = "127.0.0.1:9846";
  bool pod_metrics = true;

  bool publish = true;
  bool publish_topology = true;
  bool publish_usage = true;
  bool shadow = false;
  TopologySettings topology;
  SchedulerView scheduler_view;

  bool aggregate = false;  // inside the agent
  Duration report_interval = std::chrono::seconds(30);
  Duration signal_hold = std::chrono::seconds(12);

  bool enforce_cpu = false;
  bool enforce_inherited = false;
  bool dry_run = false;
  std::string state_dir;
  SparingRules sparing;  // without our own namespace
};

// With every default filled in. Empty if it printed the help or the version instead.
// Throws std::runtime_error, with one line that names the flag.
std::optional<Options> ParseOptions(std::span<char*> arguments);

}  // namespace nodeledger
