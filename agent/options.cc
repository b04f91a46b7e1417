#include "agent/options.h"

#include <unistd.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <climits>

#include "agent/self_help.h"
#include "support/files.h"
#include "support/text.h"

namespace nodeledger {
namespace {

constexpr const char* kFooter = R"(Examples:
  nodeledger --kubeconfig FILE              run the node agent
  nodeledger --shadow                       compare with the exporter that is already there
  nodeledger zones                          who has which CPUs on this node
  nodeledger quotas -n batch --watch        real use against each ceiling
  nodeledger explain demo/web               why this pod is or is not pinned
  nodeledger fit -f deployment.yaml         would the kubelet admit it now
  nodeledger capture node.tar.gz            make a bug report
  nodeledger pods --from node.tar.gz        and replay it anywhere
  nodeledger check --objects quotas/        check a folder of quotas)";

CLI::Option* AddDuration(CLI::App& app, const std::string& flag, Duration& target, const std::string& help) {
  const auto set = [flag, &target](const std::string& text) {
    const std::optional<Duration> duration = ParseDuration(text);
    if (!duration) throw CLI::ValidationError(flag, '"' + text + "\" is not a duration like 500ms, 10s or 1m30s");
    target = *duration;
  };
  const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(target).count();
  return app.add_option_function<std::string>(flag, set, help)
      ->option_text("DURATION [" + std::to_string(seconds) + "s]");
}

void AddSourceFlags(CLI::App& app, Options& options) {
  app.option_defaults()->group("Sources");
  KubeletPaths& kubelet = options.kubelet;
  kubelet.root = "/";
  app.add_option("--root", kubelet.root, "Prefix of every default host path")->option_text("DIR [/]");
  app.add_option("--node-name", options.node_name, "Else NODE_NAME, else the host name")
      ->envname("NODE_NAME")
      ->option_text("NAME");
  app.add_option("--kubeconfig", options.kubeconfig, "Else KUBECONFIG, else the pod's service account")
      ->option_text("FILE");
  app.add_option("--objects", options.objects,
                 "YAML or JSON in place of an API server: a file, a folder or -. Repeatable")
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->option_text("FILE");
  app.add_option("--from", options.from, "A capture in place of the host and the API server")->option_text("FILE");
  app.add_option("--podresources-socket", kubelet.socket, "The kubelet's socket, or a folder of recorded replies")
      ->option_text("PATH");
  app.add_option("--kubelet-state-dir", kubelet.state_dir, "The folder of the kubelet's checkpoints")
      ->option_text("DIR");
  app.add_option("--kubelet-config-uri", kubelet.config_uri,
                 "The kubelet's configuration file, or the URL of its /configz")
      ->option_text("URI");
  app.add_option("--kubelet-config-dir", kubelet.config_dir, "The folder of the kubelet's drop-ins")
      ->option_text("DIR");
  app.add_option("--kubelet-stats-uri", options.usage.stats_url,
                 "The URL of its /stats/summary; by default beside /configz")
      ->option_text("URL");
  app.add_option("--kubelet-ca-file", options.usage.kubelet.authority_file,
                 "Who signed the kubelet's certificate, if not the cluster")
      ->option_text("FILE");
  app.add_flag("--kubelet-insecure-tls", options.usage.kubelet.insecure, "Do not verify the kubelet's certificate");
}

void AddSwitchOff(CLI::App& app, const std::string& flag, bool& setting, const std::string& help) {
  app.add_flag_function(
      flag, [&setting](std::int64_t count) { setting = count <= 0; }, help);
}

void AddPublishingFlags(CLI::App& app, Options& options) {
  app.option_defaults()->group("Publishing");
  AddSwitchOff(app, "--no-publish", options.publish, "Write nothing to the API server");
  AddSwitchOff(app, "--no-topology", options.publish_topology, "Leave the NodeResourceTopology to another exporter");
  AddSwitchOff(app, "--no-node-usage", options.publish_usage, "Write no NodeUsage");
  app.add_flag("--shadow", options.shadow, "Write nothing, and report how another exporter's figures differ from ours");
  const auto set_method = [&options](const std::string& method) {
    options.topology.fingerprint = method != "none";
    options.topology.exclusive_fingerprint = options.scheduler_view.only_exclusive =
        method == "with-exclusive-resources";
  };
  app.add_option_function<std::string>("--fingerprint-method", set_method, "all, with-exclusive-resources or none")
      ->check(CLI::IsMember({"all", "with-exclusive-resources", "none"}))
      ->option_text("METHOD [all]");
  const auto set_informer = [&options](const std::string& mode) {
    options.scheduler_view.only_running = mode == "shared";
  };
  app.add_option_function<std::string>("--scheduler-informer", set_informer,
                                       "The scheduler's cache.informerMode: dedicated or shared")
      ->check(CLI::IsMember({"dedicated", "shared"}))
      ->option_text("MODE [dedicated]");
  AddSwitchOff(app, "--no-unmanaged-resources", options.topology.list_unmanaged,
               "Leave out resources whose kubelet manager is off (for KAI)");
  app.add_flag("--subtract-shared-requests", options.topology.subtract_shared_requests,
               "Take shared-pool requests off the published available CPUs");
  AddDuration(app, "--interval", options.interval, "Scan this often even without an event; 0s never");
}

void AddMeasuringFlags(CLI::App& app, Options& options) {
  app.option_defaults()->group("Measuring");
  AddDuration(app, "--sample", options.sample, "One-shot commands measure rates over this window; 0s gives none");
  AddDuration(app, "--usage-interval", options.usage_interval, "The agent reads the cgroups this often; 0s never");
  AddSwitchOff(app, "--no-bpf", options.usage.use_bpf, "Do not sample CPU use per zone on cgroup v2");
  app.add_option("--listen", options.listen, "For /metrics, /healthz and /readyz; empty for none")
      ->option_text("HOST:PORT [" + options.listen + "]");
  AddSwitchOff(app, "--no-pod-metrics", options.pod_metrics, "Serve no series for pods and containers");
}

void AddSignalFlags(CLI::App& app, Options& options) {
  app.option_defaults()->group("Quota signals");
  app.add_flag("--aggregate", options.aggregate, "Run the aggregator inside the agent too");
  AddDuration(app, "--report-interval", options.report_interval,
              "Write each NodeUsage and QuotaUsage about this often at most");
  AddDuration(app, "--signal-hold", options.signal_hold, "How long a change must last before a condition follows it");
}

void AddEnforcementFlags(CLI::App& app, Options& options) {
  app.option_defaults()->group("Enforcement");
  const auto as_list = [](CLI::Option* option, const char* text) {
    return option->delimiter(',')
        ->allow_extra_args(false)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->option_text(text);
  };
  const auto set = [&options](const std::vector<std::string>& kinds) {
    options.enforce_cpu = std::ranges::count(kinds, "cpu") != 0;
    options.enforce_inherited = std::ranges::count(kinds, "inherited") != 0;
  };
  as_list(app.add_option_function<std::vector<std::string>>("--enforce", set,
                                                            "cpu, inherited or both, for quotas that opt in"),
          "LIST")
      ->check(CLI::IsMember({"cpu", "inherited"}));
  app.add_flag("--dry-run", options.dry_run, "Only report what --enforce would do");
  as_list(
      app.add_option("--system-namespaces", options.sparing.system_namespaces, "Where a system priority spares a pod"),
      "LIST [kube-system]");
  app.add_option("--state-dir", options.state_dir, "Where the originals of caps are saved")->option_text("DIR");
}

void AddCommands(CLI::App& app, Options& options) {
  using Command = Options::Command;
  app.require_subcommand(0, 1);
  app.option_defaults()->group("Options");
  const auto add = [&](const char* name, Command command, const char* help) {
    return app.add_subcommand(name, help)
        ->fallthrough()
        ->footer("The options of nodeledger --help work here too.")
        ->callback([&options, command] { options.command = command; });
  };
  CLI::App* zones = add("zones", Command::kZones, "Draw each NUMA zone of this node");
  CLI::App* pods = add("pods", Command::kPods, "List this node's pods, with what they hold and use");
  CLI::App* quotas =
      add("quotas", Command::kQuotas, "Draw the quota trees, with requests and use against each ceiling");
  CLI::App* explain =
      add("explain", Command::kExplain, "Tell what a pod holds and is charged, and why it is or is not pinned");
  CLI::App* fit = add("fit", Command::kFit,
                      "Tell whether this kubelet would admit a pod now; exit 0 if so, 1 if not, 2 if it cannot tell");
  add("check", Command::kCheck, "Print what is wrong with the quotas; exit 1 on errors");
  add("capture", Command::kCapture, "Save this node's state, without secrets, for --from")
      ->add_option("FILE", options.argument, "The .tar.gz to write")
      ->required();
  add("aggregate", Command::kAggregate, "Write a QuotaUsage for each quota of the cluster");
  add("release", Command::kRelease, "Undo every cap on this node");

  zones->add_option("--node", options.published_node, "Show what is published for this node instead")
      ->option_text("NAME");
  explain->add_option("POD", options.argument, "NAMESPACE/NAME, or a name with -n")->required();
  fit->add_option("-f,--filename", options.argument, "Pods, or objects with a pod template: a file, a folder or -")
      ->option_text("FILE")
      ->required();
  for (CLI::App* command : {pods, quotas, explain, fit})
    command->add_option("-n,--namespace", options.ns, "The namespace")->option_text("NAME");
  for (CLI::App* command : {pods, quotas})
    command->add_flag("-A,--all-namespaces")->description("Every namespace, which is the default")->excludes("-n");
  for (CLI::App* command : {zones, pods, quotas, explain})
    command->add_flag("-w,--watch", options.watch, "Print again whenever it changes");
  for (CLI::App* command : {zones, pods, quotas, fit}) {
    command->add_option("-o,--output", options.output, "json, yaml or wide")
        ->check(CLI::IsMember({"json", "yaml", "wide"}))
        ->option_text("FORMAT");
  }
}

void CheckEnforcement(const Options& options) {
  const bool is_agent = options.command == Options::Command::kAgent;
  const bool aggregates = options.aggregate || options.command == Options::Command::kAggregate;
  if (options.dry_run && !options.enforce_cpu && !options.enforce_inherited)
    throw std::runtime_error("--dry-run needs --enforce");
  if (options.enforce_inherited && !aggregates) throw std::runtime_error("--enforce inherited is for the aggregator");
  const bool reports = options.publish && options.publish_usage && !options.shadow && options.objects.empty() &&
                       options.usage_interval != Duration();
  if (is_agent && options.enforce_cpu && !reports)
    throw std::runtime_error("--enforce cpu needs the agent to measure use and to write its NodeUsage");
}

void CheckCombination(const Options& options) {
  if (options.report_interval < std::chrono::milliseconds(100) || options.report_interval > std::chrono::minutes(10)) {
    throw std::runtime_error("--report-interval must be from 100ms to 10m");
  }
  if (options.usage_interval > std::chrono::minutes(10))
    throw std::runtime_error("--usage-interval must be 10m at most");
  using Command = Options::Command;
  const bool acts = options.command == Command::kAgent || options.command == Command::kAggregate ||
                    options.command == Command::kRelease;
  if (acts && !options.from.empty())
    throw std::runtime_error("--from is for the commands that only answer, such as --dump");
  const bool aggregates = options.aggregate || options.command == Command::kAggregate;
  if (aggregates && (!options.publish || options.shadow || !options.objects.empty())) {
    throw std::runtime_error(
        "the aggregator writes to a live cluster, so it cannot run with --no-publish, --shadow or --objects");
  }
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
  const std::string usual = JoinPath(kubelet.root, "var/lib/kubelet");
  if (kubelet.state_dir.empty()) kubelet.state_dir = usual;
  kubelet.socket =
      kubelet.socket.empty() ? JoinPath(usual, "pod-resources/kubelet.sock") : WithoutPrefix(kubelet.socket, "unix://");
  kubelet.config_uri = WithoutPrefix(kubelet.config_uri, "file://");
  if (!IsHttpUrl(kubelet.config_uri)) RequireReadable("--kubelet-config-uri", kubelet.config_uri);
  RequireReadable("--kubelet-config-dir", kubelet.config_dir);
  RequireReadable("--kubelet-ca-file", options.usage.kubelet.authority_file);

  std::string& stats = options.usage.stats_url;
  std::string_view endpoint = kubelet.config_uri;
  if (stats.empty() && IsHttpUrl(endpoint) && RemoveSuffix(endpoint, "/configz")) {
    stats = std::string(endpoint) + "/stats/summary?only_cpu_and_memory=true";
  }
  if (!stats.empty() && !IsHttpUrl(stats))
    throw std::runtime_error("--kubelet-stats-uri: " + stats + " is not an http or https URL");
}

std::string HostName() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  if (gethostname(name.data(), name.size() - 1) != 0) ThrowErrno("cannot get the host name; pass --node-name");
  return ToLower(Trim(name.data()));
}

}  // namespace

std::optional<Options> ParseOptions(std::span<char*> arguments) {
  Options options;
  bool dump = false;
  CLI::App app("Keeps a true ledger of a Kubernetes node, by NUMA zone and by quota.", "nodeledger");
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.footer(kFooter);
  app.get_formatter()->column_width(42);
  app.set_version_flag("--version", "nodeledger " NODELEDGER_VERSION);
  app.add_flag("--dump", dump, "Print the ledger as one JSON document and exit");
  AddSourceFlags(app, options);
  AddPublishingFlags(app, options);
  AddMeasuringFlags(app, options);
  AddSignalFlags(app, options);
  AddEnforcementFlags(app, options);
  AddCommands(app, options);
  std::string shell;
  app.add_subcommand("completion", "Print a script for shell completion")
      ->add_option("SHELL", shell, "bash or zsh")
      ->required()
      ->check(CLI::IsMember({"bash", "zsh"}));
  const CLI::App* manual = app.add_subcommand("manual", "Print the man page")->group("");

  try {
    app.parse(static_cast<int>(arguments.size()), arguments.data());
  } catch (const CLI::Success& done) {
    app.exit(done);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw std::runtime_error(std::string(error.what()) + "; see nodeledger --help");
  }
  if (!shell.empty() || manual->parsed()) {
    std::cout << (shell.empty() ? ManPage(app) : CompletionScript(app, shell));
    return std::nullopt;
  }
  // `kubectl nodeledger` by itself must not start an agent on someone's workstation.
  if (std::string_view(arguments[0]).ends_with("kubectl-nodeledger") && !dump && app.get_subcommands().empty()) {
    std::cout << app.help();
    return std::nullopt;
  }
  if (dump && options.command != Options::Command::kAgent)
    throw std::runtime_error("--dump is a command of its own; give one");
  if (dump) options.command = Options::Command::kDump;
  CheckCombination(options);
  CheckEnforcement(options);
  options.is_node_named = !options.node_name.empty();
  if (options.node_name.empty()) options.node_name = HostName();
  ResolvePaths(options);
  return options;
}

}  // namespace nodeledger
