#include "agent/settings/resolve.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <filesystem>

#include "accounting/cluster/scheduling.h"
#include "collectors/kubelet/platforms.h"
#include "support/files.h"
#include "support/log.h"
#include "support/text.h"

namespace nodeledger {
namespace {

void CheckEnforcement(const Options& options, bool is_shared) {
  const bool is_agent = options.command == Options::Command::kAgent;
  const bool aggregates = options.aggregate || options.command == Options::Command::kAggregate;
  if (options.dry_run && !options.enforce_cpu && !options.enforce_inherited)
    throw std::runtime_error("--dry-run needs --enforce");
  if (options.enforce_inherited && !aggregates && !is_shared)
    throw std::runtime_error("--enforce inherited is for the aggregator");
  const bool reports = options.publish && IsOutputOn("node-usage", options.output_flags) && !options.shadow &&
                       options.objects.empty() && IsOutputOn("events", options.output_flags) &&
                       options.usage_interval != Duration();
  if (is_agent && options.enforce_cpu && !reports)
    throw std::runtime_error("--enforce cpu needs the agent to measure use and to write its NodeUsage and Events");
}

void CheckCombination(const Options& options) {
  if (options.report_interval < std::chrono::milliseconds(100) || options.report_interval > std::chrono::minutes(10)) {
    throw std::runtime_error("--report-interval must be from 100ms to 10m");
  }
  if (options.usage_interval > std::chrono::minutes(10))
    throw std::runtime_error("--usage-interval must be 10m at most");
  using Command = Options::Command;
  const bool acts = options.IsDaemon() || options.command == Command::kRelease || options.command == Command::kWithdraw;
  if (acts && !options.from.empty())
    throw std::runtime_error("--from works only with read-only commands, such as --dump");
  if (options.command == Command::kTrace && !options.from.empty())
    throw std::runtime_error("trace watches a live node, so it cannot run with --from");
  if (options.trace_for < std::chrono::milliseconds(10) || options.trace_for > std::chrono::hours(1))
    throw std::runtime_error("--for must be from 10ms to 1h");
  const bool aggregates =
      (options.aggregate && options.command == Command::kAgent) || options.command == Command::kAggregate;
  if (aggregates && (!options.publish || options.shadow || !options.objects.empty())) {
    throw std::runtime_error(
        "the aggregator writes to a live cluster, so it cannot run with --no-publish, --shadow or --objects");
  }
}

// The environment and the config file describe this machine, so they do not apply to a capture. A flag is meant to.
void ResolveReplay(Options& options, const Settings& settings) {
  if (options.from.empty()) return;
  const auto is_flag = [&settings](const char* key) {
    const Setting* setting = Find(settings, key);
    return setting != nullptr && setting->rank == Setting::Rank::kFlag;
  };
  for (const char* key :
       {"root", "sysfs", "pci-sysfs", "procfs", "interrupts-file", "podresources-socket", "kubelet-state-dir",
        "kubelet-address", "kubelet-port", "kubelet-config-uri", "kubelet-config-dir", "kubelet-stats-uri",
        "kubelet-ca-file", "kubelet-insecure-tls", "kubelet-token-file", "state-dir"}) {
    if (is_flag(key))
      throw std::runtime_error(std::string("--") + key + " is about this machine, so --from rules it out");
  }
  if (!is_flag("no-dra")) options.use_dra = true;
  if (!is_flag("no-checkpoints")) options.use_checkpoints = true;
  if (!is_flag("topology-policy") && !is_flag("topology-scope"))
    options.kubelet.topology_policy = options.kubelet.topology_scope = "";
}

void CheckNamespaceFlags(const Options& options) {
  using Command = Options::Command;
  const auto is_among = [&options](std::initializer_list<Command> commands) {
    return std::ranges::count(commands, options.command) != 0;
  };
  const bool lists = is_among({Command::kPods, Command::kQuotas, Command::kFindings}) || options.ReadsHistory();
  // Like kubectl, accept a namespace for what has none, but not where it might seem to limit what the command does.
  if (!options.ns.empty() && !lists &&
      !is_among({Command::kExplain, Command::kTrace, Command::kFit, Command::kStranded, Command::kZones}))
    throw std::runtime_error("--namespace does not work with this command, which covers all namespaces");
  if (options.all_namespaces && !lists)
    throw std::runtime_error("--all-namespaces is for pods, quotas, findings, statement, advise and report");
}

void ResolveNodes(Options& options, const Settings& settings) {
  if (!options.nodes.selector.empty()) {
    if (const Result<LabelSelector> selector = ParseLabelSelector(options.nodes.selector); !selector)
      throw std::runtime_error("--selector: " + selector.error());
  }
  options.is_host_named = std::ranges::any_of(std::array{"root", "sysfs", "podresources-socket", "kubelet-state-dir"},
                                              [&settings](const char* key) { return Find(settings, key) != nullptr; });
  const Setting* name = Find(settings, "node-name");
  options.is_node_named = name != nullptr && !options.node_name.empty();
  options.is_node_named_by_flag = options.is_node_named && name->rank == Setting::Rank::kFlag;
  if (options.node_name.empty()) options.node_name = HostName();
}

void RequireReadable(const char* flag, const std::string& path) {
  if (!path.empty() && access(path.c_str(), R_OK) != 0) ThrowErrno(std::string(flag) + ": cannot read " + path);
}

std::string WithoutPrefix(std::string_view text, std::string_view prefix) {
  RemovePrefix(text, prefix);
  return std::string(text);
}

void ResolvePaths(Options& options) {
  KubeletPaths& kubelet = options.kubelet;
  if (kubelet.root != "/" && (kubelet.root.empty() || !IsFolder(JoinPath(kubelet.root, "sys")))) {
    throw std::runtime_error(
        "--root: " + kubelet.root +
        (IsFolder(kubelet.root) ? " has no sys folder, so it is not a host's root" : " is not a folder"));
  }
  if (options.state_dir.empty()) options.state_dir = JoinPath(kubelet.root, "var/lib/nodeledger");
  if (options.from.empty()) RequireReadable("--pci-sysfs", kubelet.pci_sysfs);
  if (kubelet.pci_sysfs.empty())
    kubelet.pci_sysfs = kubelet.root == "/" && !options.sysfs.empty() ? options.sysfs : JoinPath(kubelet.root, "sys");
  const std::string folder = FindKubeletFolder(kubelet.root);
  const std::string in_state_dir = JoinPath(kubelet.state_dir, kPodResourcesSocket);
  kubelet.socket = WithoutPrefix(kubelet.socket, "unix://");
  if (kubelet.socket.empty()) {
    kubelet.socket = JoinPath(folder, kPodResourcesSocket);
    if (!kubelet.state_dir.empty() && !StatusOf(kubelet.socket) && IsFolder(FolderOf(in_state_dir)))
      kubelet.socket = in_state_dir;
  }
  if (kubelet.state_dir.empty()) kubelet.state_dir = folder;
  if (!options.use_checkpoints) kubelet.state_dir.clear();
  kubelet.config_uri = WithoutPrefix(kubelet.config_uri, "file://");
  if (!IsHttpUrl(kubelet.config_uri)) RequireReadable("--kubelet-config-uri", kubelet.config_uri);
  RequireReadable("--kubelet-config-dir", kubelet.config_dir);
  RequireReadable("--kubelet-ca-file", options.usage.kubelet.authority_file);
  RequireReadable("--kubelet-token-file", options.usage.kubelet.token_file);
}

void ResolveKubeletUrls(Options& options) {
  std::string& config = options.kubelet.config_uri;
  if (config.empty() && !options.kubelet_address.empty())
    config = "https://" + kube::HostAndPort(options.kubelet_address, std::to_string(options.kubelet_port)) + "/configz";
  std::string& stats = options.usage.stats_url;
  std::string_view endpoint = config;
  if (stats.empty() && IsHttpUrl(endpoint) && RemoveSuffix(endpoint, "/configz")) {
    stats = std::string(endpoint) + "/stats/summary?only_cpu_and_memory=true";
  }
  if (!stats.empty() && !IsHttpUrl(stats))
    throw std::runtime_error("--kubelet-stats-uri: " + stats + " is not an http or https URL");
}

void CheckPairs(const Options& options) {
  if (options.kubelet.topology_policy.empty() != options.kubelet.topology_scope.empty())
    throw std::runtime_error("--topology-policy and --topology-scope go together");
  const ServerTlsSettings& tls = options.tls;
  if (tls.certificate_file.empty() != tls.key_file.empty())
    throw std::runtime_error("--tls-cert-file and --tls-key-file go together");
  if (!tls.IsOn() && (!tls.client_authority.empty() || !tls.cipher_suites.empty()))
    throw std::runtime_error("--tls-client-ca and --tls-cipher-suites need --tls-cert-file or --metrics-auth");
  for (const std::string& pattern : options.pod_filter.excluded) {
    if (pattern.find('/') == std::string::npos)
      throw std::runtime_error("--exclude-pods: \"" + pattern + "\" is not NAMESPACE/NAME");
  }
}

// hwloc accepts another root folder, but not another sysfs. So build a root of symlinks: sys points to --sysfs, and
// every other entry points into /.
void UseSysfs(Options& options, const Setting& setting) {
  const std::string sysfs = std::filesystem::absolute(options.sysfs);
  if (!IsFolder(JoinPath(sysfs, "devices/system/cpu")))
    throw std::runtime_error(setting.origin + ": " + sysfs + " has no devices/system/cpu, so it is not a sysfs");
  if (sysfs == "/sys") return;
  options.linked_root = std::make_shared<TemporaryFolder>();
  options.kubelet.root = options.linked_root->path();
  std::filesystem::create_directory_symlink(sysfs, JoinPath(options.kubelet.root, "sys"));
  for (const FolderEntry& entry : ListFolder("/")) {
    if (entry.name != "sys")
      std::filesystem::create_symlink('/' + entry.name, JoinPath(options.kubelet.root, entry.name));
  }
}

void ResolveSysfs(Options& options, const Settings& settings) {
  if (options.sysfs.empty()) return;
  const Setting& sysfs = *Find(settings, "sysfs");
  if (Find(settings, "root") == nullptr) return UseSysfs(options, sysfs);
  if (options.sysfs != JoinPath(options.kubelet.root, "sys"))
    Log(LogLevel::kWarning,
        sysfs.origin + " is ignored because --root is set; reading " + JoinPath(options.kubelet.root, "sys"));
}

void ResolveKernelFiles(Options& options) {
  KernelSettings& kernel = options.kernel;
  if (options.from.empty()) {
    RequireReadable("--procfs", kernel.procfs);
    RequireReadable("--interrupts-file", kernel.interrupts_file);
  }
  kernel.root = options.kubelet.root;
  if (kernel.procfs.empty()) kernel.procfs = options.linked_root ? "/proc" : JoinPath(kernel.root, "proc");
  if (kernel.interrupts_file.empty()) kernel.interrupts_file = JoinPath(kernel.procfs, "interrupts");
}

}  // namespace

std::string HostName() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  if (gethostname(name.data(), name.size() - 1) != 0) ThrowErrno("cannot get the host name; pass --node-name");
  return ToLower(Trim(name.data()));
}

void Resolve(Options& options, const Settings& settings) {
  // The agent and the aggregator can share a config file, so an agent accepts `enforce: inherited` from that file.
  const Setting* enforce = Find(settings, "enforce");
  CheckEnforcement(options, enforce != nullptr && enforce->rank == Setting::Rank::kFile);
  CheckCombination(options);
  options.tls.is_required = options.metrics_auth;
  CheckPairs(options);
  CheckNamespaceFlags(options);
  ResolveReplay(options, settings);
  ResolveNodes(options, settings);
  ResolvePaths(options);
  ResolveKubeletUrls(options);
  ResolveSysfs(options, settings);
  ResolveKernelFiles(options);
}

}  // namespace nodeledger
