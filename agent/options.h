#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "accounting/enforcement/state.h"
#include "accounting/pods/pod_filter.h"
#include "accounting/pods/scheduler_view.h"
#include "agent/node/outputs.h"
#include "agent/serving/tls_settings.h"
#include "base/time.h"
#include "collectors/kernel/kernel_reader.h"
#include "collectors/kubelet/kubelet_reader.h"
#include "collectors/usage/usage_collector.h"
#include "kube/kubeconfig.h"
#include "support/temporary_folder.h"

namespace nodeledger {

enum ExitCode : int {
  kExitSuccess = 0,
  kExitFindings = 1,  // `check` found errors, or the pod does not fit
  kExitFailure = 2,   // a flag or a file is invalid, or the command could not find an answer
  kStartAgain = -1,   // not an exit code: main reads the settings again and reruns the command
};

// An error with its own exit code, so that drop-in mode exits as the replaced exporter would.
class ExitError : public std::runtime_error {
 public:
  ExitError(int code, const std::string& message) : std::runtime_error(message), code_(code) {}
  [[nodiscard]] int code() const { return code_; }

 private:
  int code_;
};

// The nodes that a command was asked about.
struct NodeSelection {
  bool is_all = false;
  std::vector<std::string> names;
  std::string selector;

  [[nodiscard]] bool IsNarrowed() const { return !names.empty() || !selector.empty(); }
  [[nodiscard]] bool IsGiven() const { return is_all || IsNarrowed(); }
};

// As the flags give it. A text is empty if its flag is not given.
struct StatementRequest {
  std::string month;
  std::string since;
  std::string until;
  std::string by = "namespace";
};

struct Options {
  enum class Command {
    kAgent,
    kAggregate,
    kDump,
    kCheck,
    kRelease,
    kZones,
    kPods,
    kQuotas,
    kExplain,
    kFit,
    kStranded,
    kFindings,
    kStatement,
    kAdvise,
    kReport,
    kCapture,
    kTrace,
    kWithdraw,
    kConfig
  };

  Command command = Command::kAgent;
  std::string argument;  // the pod to explain or trace, the file of -f, or the file to write
  std::string output;    // json, yaml, wide, csv or empty
  std::string ns;        // empty for all, or for the context's
  bool all_namespaces = false;
  NodeSelection nodes;
  bool is_local = false;       // --local
  bool is_host_named = false;  // a setting says where the host's files are
  bool watch = false;
  Duration trace_for = std::chrono::seconds(10);
  StatementRequest statement;
  Duration least_history = std::chrono::days(7);
  bool withdraw_all = false;
  Duration await_release{};  // how long `withdraw --all` waits for the release pods
  bool release_outlasts_agent = false;
  bool release_is_best_effort = false;

  std::string config_file;  // empty if there is none
  PeerMode peer;

  std::string from;
  std::string node_name;
  bool is_node_named = false;  // by the flag or the environment
  bool is_node_named_by_flag = false;
  std::string sysfs;
  std::shared_ptr<TemporaryFolder> linked_root;  // a root of symlinks whose sys points to --sysfs
  KubeletPaths kubelet;
  bool use_checkpoints = true;
  bool use_dra = true;
  std::string kubelet_address;
  std::uint16_t kubelet_port = 10250;
  UsageSettings usage;  // UsageSettingsFor adds the credentials
  KernelSettings kernel;
  std::string kubeconfig;
  kube::ConnectionFlags connection;
  std::string fallback_kubeconfig;  // the agent's kubeconfig, for a command that finds no other
  std::string awaited_kubeconfig;   // the path that an agent without a kubeconfig polls for one
  std::vector<std::string> objects;

  Duration sample = std::chrono::seconds(1);
  Duration interval = std::chrono::seconds(60);
  Duration scan_gap{};
  std::string notify_file;
  Duration usage_interval = std::chrono::seconds(10);
  std::string listen = "127.0.0.1:9846";
  ServerTlsSettings tls;
  bool metrics_auth = false;
  bool pod_metrics = true;
  bool container_metrics = true;
  std::string reserved_cpus_file;

  bool publish = true;
  OutputFlags output_flags;
  bool shadow = false;
  bool oneshot = false;
  bool hand_over = false;
  TopologySettings topology;
  SchedulerView scheduler_view;
  PodFilter pod_filter;
  std::string fingerprint_file;

  bool aggregate = false;  // also run the aggregator inside the agent
  Duration report_interval = std::chrono::seconds(30);
  Duration signal_hold = std::chrono::seconds(12);
  int write_rate = 200;
  QuotaSettings quota_settings;

  bool enforce_cpu = false;
  bool enforce_inherited = false;
  bool dry_run = false;
  std::string state_dir;
  SparingRules sparing;  // SparingRulesFor adds nodeledger's own namespace

  [[nodiscard]] bool IsDaemon() const { return command == Command::kAgent || command == Command::kAggregate; }

  [[nodiscard]] bool ReadsHistory() const {
    return command == Command::kStatement || command == Command::kAdvise || command == Command::kReport;
  }

  [[nodiscard]] EnforcementMode ModeOf(bool is_enforced) const {
    if (!is_enforced) return EnforcementMode::kOff;
    return dry_run ? EnforcementMode::kDryRun : EnforcementMode::kOn;
  }

  [[nodiscard]] ZoneSettings ZoneSettingsWith(Duration absence_grace) const {
    return {absence_grace, scheduler_view, pod_filter, topology.subtract_shared_requests};
  }
};

// Reads the flags, the environment, the config file and the defaults, in that order of precedence. Returns nullopt if
// it printed the help, the version or the settings instead. Throws std::runtime_error, with one line that names the
// flag.
std::optional<Options> ParseOptions(std::span<char*> arguments);

}  // namespace nodeledger
