#include "agent/settings/flags.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "accounting/history/period.h"
#include "quotas/systems.h"
#include "support/text.h"

namespace nodeledger {
namespace {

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

CLI::Option* AsList(CLI::Option* option, const char* text, char delimiter = ',') {
  return option->delimiter(delimiter)
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->option_text(text);
}

void AddSwitchOff(CLI::App& app, const std::string& flag, bool& setting, const std::string& help) {
  app.add_flag_function(
      flag, [&setting](std::int64_t count) { setting = count <= 0; }, help);
}

void AddSourceFlags(CLI::App& app, Options& options) {
  app.option_defaults()->group("Sources");
  KubeletPaths& kubelet = options.kubelet;
  kubelet.root = "/";
  app.add_option("--root", kubelet.root, "Prefix of every default host path")->option_text("DIR [/]");
  app.add_option("--sysfs", options.sysfs, "Where the host's /sys is mounted, if there is no --root")
      ->option_text("DIR");
  app.add_option("--pci-sysfs", kubelet.pci_sysfs, "A sysfs with the host's PCI devices, for the zones of DRA devices")
      ->option_text("DIR [ROOT/sys]");
  app.add_option("--procfs", options.kernel.procfs, "A procfs with the host's stat, schedstat and zoneinfo")
      ->option_text("DIR [ROOT/proc]");
  app.add_option("--interrupts-file", options.kernel.interrupts_file, "The host's /proc/interrupts, if that is masked")
      ->option_text("FILE [PROCFS/interrupts]");
  AddSwitchOff(app, "--no-dra", options.use_dra, "Do not read the node's ResourceSlices and ResourceClaims");
  app.add_option("--node-name", options.node_name, "The Node's name; by default NODE_NAME, or else the host name")
      ->option_text("NAME");
  app.add_option("--kubeconfig", options.kubeconfig,
                 "The kubeconfig file; by default KUBECONFIG, or else the pod's service account")
      ->option_text("FILE");
  AsList(app.add_option("--objects", options.objects,
                        "YAML or JSON in place of an API server: a file, a folder or -. Repeatable"),
         "FILE", '\0');
}

void AddKubeletFlags(CLI::App& app, Options& options) {
  app.option_defaults()->group("The kubelet");
  KubeletPaths& kubelet = options.kubelet;
  app.add_option("--podresources-socket", kubelet.socket, "The kubelet's socket, or a folder of recorded replies")
      ->option_text("PATH");
  app.add_option("--kubelet-state-dir", kubelet.state_dir, "The folder of the kubelet's checkpoints")
      ->option_text("DIR");
  AddSwitchOff(app, "--no-checkpoints", options.use_checkpoints,
               "Trust podresources alone, which hides what init containers hold");
  app.add_option("--kubelet-address", options.kubelet_address,
                 "Read the kubelet's configuration from /configz at this address")
      ->option_text("HOST");
  app.add_option("--kubelet-port", options.kubelet_port, "Its HTTPS port there")->option_text("PORT [10250]");
  app.add_option("--kubelet-config-uri", kubelet.config_uri,
                 "The kubelet's configuration file, or the URL of its /configz")
      ->option_text("URI");
  app.add_option("--kubelet-config-dir", kubelet.config_dir, "The folder of the kubelet's drop-ins")
      ->option_text("DIR");
  app.add_option("--kubelet-stats-uri", options.usage.stats_url,
                 "The URL of the kubelet's /stats/summary; by default beside /configz")
      ->option_text("URL");
  app.add_option("--kubelet-ca-file", options.usage.kubelet.authority_file,
                 "The CA of the kubelet's certificate; by default the cluster's")
      ->option_text("FILE");
  app.add_flag("--kubelet-insecure-tls", options.usage.kubelet.insecure, "Do not verify the kubelet's certificate");
  app.add_option("--kubelet-token-file", options.usage.kubelet.token_file,
                 "The token for the kubelet; by default the one for the API server")
      ->option_text("FILE");
  app.add_option("--topology-policy", kubelet.topology_policy,
                 "Override the topology manager's policy; needs --topology-scope")
      ->check(CLI::IsMember(kTopologyPolicies))
      ->option_text("POLICY");
  app.add_option("--topology-scope", kubelet.topology_scope,
                 "Override the topology manager's scope; needs --topology-policy")
      ->check(CLI::IsMember(kTopologyScopes))
      ->option_text("SCOPE");
}

void AddPublishingFlags(CLI::App& app, Options& options) {
  app.option_defaults()->group("Publishing");
  AddSwitchOff(app, "--no-publish", options.publish, "Write nothing to the API server");
  for (const OutputSpec& output : NodeOutputSpecs()) {
    const auto set = [&flags = options.output_flags, name = output.name](std::int64_t count) {
      flags.erase(name);
      if (count > 0) flags.insert(name);
    };
    if (output.help != nullptr) app.add_flag_function(output.Flag(), set, output.help);
  }
  app.add_flag("--shadow", options.shadow, "Write nothing, and report how another exporter's figures differ from ours");
  app.add_flag("--oneshot", options.oneshot, "Exit once the NodeResourceTopology is published");
  app.add_flag("--hand-over", options.hand_over, "Make withdraw leave NodeResourceTopologies for another exporter");
  AddDuration(app, "--interval", options.interval, "Scan this often even without an event; 0s turns these scans off");
  AddDuration(app, "--scan-gap", options.scan_gap, "The shortest time from one scan to the next");
  app.add_option("--notify-file", options.notify_file, "Scan when this file is touched")->option_text("FILE");
}

void AddTopologyFlags(CLI::App& app, Options& options) {
  app.option_defaults()->group("The NodeResourceTopology");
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
  const auto set_placement = [&options](const std::string& mode) { options.topology.placement = mode != "none"; };
  app.add_option_function<std::string>("--numa-placement", set_placement,
                                       "Publish each container's zone, for preemption: container or none")
      ->check(CLI::IsMember({"container", "none"}))
      ->option_text("MODE [container]");
  AddSwitchOff(app, "--no-unmanaged-resources", options.topology.list_unmanaged,
               "Leave out resources whose kubelet manager is off (for KAI)");
  app.add_flag("--subtract-shared-requests", options.topology.subtract_shared_requests,
               "Take shared-pool requests off the published available CPUs");
  AddSwitchOff(app, "--no-owner", options.topology.owned_by_node,
               "Do not make the Node the owner of the NodeResourceTopology");
  AsList(app.add_option("--exclude-resources", options.topology.excluded_resources, "Leave these resources out"),
         "LIST");
  AsList(app.add_option("--exclude-pods", options.pod_filter.excluded,
                        "Publish as free what these pods hold: NAMESPACE/NAME patterns"),
         "LIST");
  app.add_option("--only-namespace", options.pod_filter.only_namespace,
                 "Publish as free what the pods outside this namespace hold")
      ->option_text("NAME");
  app.add_option("--fingerprint-file", options.fingerprint_file, "Keep the pods behind the fingerprint in this file")
      ->option_text("FILE");
}

void AddMeasuringFlags(CLI::App& app, Options& options) {
  app.option_defaults()->group("Measuring");
  AddDuration(app, "--sample", options.sample, "One-shot commands measure rates over this window; 0s gives none");
  AddDuration(app, "--usage-interval", options.usage_interval,
              "The agent reads the cgroups this often; 0s turns measuring off");
  AddSwitchOff(app, "--no-bpf", options.usage.use_bpf, "Do not sample CPU use per zone on cgroup v2");
  AddSwitchOff(app, "--no-noise", options.kernel.measures_noise, "Do not measure what disturbs exclusive CPUs");
}

void AddServingFlags(CLI::App& app, Options& options) {
  app.option_defaults()->group("Serving");
  app.add_option("--listen", options.listen, "The address for /metrics, /healthz and /readyz; empty for none")
      ->option_text("HOST:PORT [" + options.listen + "]");
  AddSwitchOff(app, "--no-pod-metrics", options.pod_metrics, "Serve no series for pods and containers");
  AddSwitchOff(app, "--no-container-metrics", options.container_metrics, "Serve no series for containers");
  app.add_flag("--metrics-auth", options.metrics_auth,
               "Serve HTTPS, and /metrics only to tokens that the API server allows");
  ServerTlsSettings& tls = options.tls;
  app.add_option("--tls-cert-file", tls.certificate_file, "Serve HTTPS with this certificate")->option_text("FILE");
  app.add_option("--tls-key-file", tls.key_file, "Its key")->option_text("FILE");
  app.add_option("--tls-client-ca", tls.client_authority,
                 "Serve only clients with a certificate signed by one in this file or folder")
      ->option_text("PATH");
  app.add_option("--tls-min-version", tls.min_version, "1.0 to 1.3")
      ->check(CLI::IsMember({"1.0", "1.1", "1.2", "1.3"}))
      ->option_text("VERSION [1.2]");
  AsList(app.add_option("--tls-cipher-suites", tls.cipher_suites,
                        "The allowed cipher suites, by IANA name; ignored if the minimum version is 1.3"),
         "LIST");
}

void AddHostFlags(CLI::App& app, Options& options) {
  app.option_defaults()->group("On a host");
  app.add_option("--reserved-cpus-file", options.reserved_cpus_file,
                 "The agent writes the reserved CPUs to this file, and an aggregator runs only on those")
      ->option_text("FILE");
}

void AddSignalFlags(CLI::App& app, Options& options) {
  app.option_defaults()->group("Quota signals");
  app.add_flag("--aggregate", options.aggregate, "Run the aggregator inside the agent too");
  AddDuration(app, "--report-interval", options.report_interval,
              "Write each NodeUsage and QuotaUsage about this often at most");
  AddDuration(app, "--signal-hold", options.signal_hold, "How long a change must last before a condition follows it");
  app.add_option("--write-rate", options.write_rate, "The most writes per second that the aggregator makes")
      ->check(CLI::Range(1, 10'000))
      ->capture_default_str();
  for (const QuotaSystemSpec& system : QuotaSystems()) {
    if (system.setting == nullptr) continue;
    const std::string name(system.setting->name);
    const std::vector<std::string_view> choices = Split(system.setting->choices, ' ');
    const auto set = [&settings = options.quota_settings, name](const std::string& value) { settings[name] = value; };
    app.add_option_function<std::string>("--" + name, set, std::string(system.setting->help))
        ->check(CLI::IsMember(std::vector<std::string>(choices.begin(), choices.end())))
        ->option_text("MODE [" + std::string(choices.front()) + ']');
  }
}

void AddEnforcementFlags(CLI::App& app, Options& options) {
  app.option_defaults()->group("Enforcement");
  const auto set = [&options](const std::vector<std::string>& kinds) {
    options.enforce_cpu = std::ranges::count(kinds, "cpu") != 0;
    options.enforce_inherited = std::ranges::count(kinds, "inherited") != 0;
  };
  AsList(app.add_option_function<std::vector<std::string>>(
             "--enforce", set, "What to enforce for quotas that opt in: cpu, inherited or both"),
         "LIST")
      ->check(CLI::IsMember({"cpu", "inherited"}));
  app.add_flag("--dry-run", options.dry_run, "Only report what --enforce would do");
  AsList(app.add_option("--system-namespaces", options.sparing.system_namespaces,
                        "The namespaces in which a pod with a system priority is never capped"),
         "LIST [kube-system]");
  app.add_option("--state-dir", options.state_dir, "The folder that keeps the original CPU limit of each capped pod")
      ->option_text("DIR");
}

void AddNodeSelectionFlags(CLI::App& command, Options& options) {
  CLI::Option* all =
      command.add_flag("--all-nodes", options.nodes.is_all, "Every node, which is the default off a node");
  CLI::Option* named =
      AsList(command.add_option("--node", options.nodes.names, "This node of the cluster. Repeatable"), "NAME")
          ->excludes(all);
  CLI::Option* labelled =
      command.add_option("-l,--selector", options.nodes.selector, "The nodes with these labels, such as pool=gpu")
          ->option_text("SELECTOR")
          ->excludes(named);
  command.add_flag("--local", options.is_local, "This machine, which is the default on a node")
      ->excludes(all, named, labelled);
}

void AddStatementFlags(CLI::App& command, Options& options) {
  const auto add_period = [&command](const char* flag, std::string& text, bool is_month, const char* help) {
    const auto check = [is_month](const std::string& given) {
      const std::optional<history::Period> period = history::Period::Parse(given);
      if (period && period->is_month() == is_month) return std::string();
      return '"' + given + (is_month ? "\" is not a month like 2027-01" : "\" is not a day like 2027-01-31");
    };
    return command.add_option(flag, text, help)->check(check)->option_text(is_month ? "YYYY-MM" : "YYYY-MM-DD");
  };
  StatementRequest& request = options.statement;
  CLI::Option* month = add_period("--month", request.month, true, "That month, in UTC; by default this one");
  CLI::Option* since = add_period("--since", request.since, false, "From this day on")->excludes(month);
  add_period("--until", request.until, false, "Up to and including this day; by default today")->needs(since);
  command.add_option("--by", request.by, "A row for each namespace or each quota")
      ->check(CLI::IsMember({"namespace", "quota"}))
      ->option_text("ROWS [namespace]");
  command.add_option("-o,--output", options.output, "csv, json, yaml or wide")
      ->check(CLI::IsMember({"csv", "json", "yaml", "wide"}))
      ->option_text("FORMAT");
}

}  // namespace

void AddKubectlFlags(CLI::App& app, Options& options) {
  app.option_defaults()->group(kAsInKubectl);
  CLI::Option* ns =
      app.add_option("-n,--namespace", options.ns, "Limit a command to this namespace, or look for its pod there")
          ->option_text("NAME");
  app.add_flag("-A,--all-namespaces", options.all_namespaces,
               "Every namespace, which is the default for the commands that list")
      ->excludes(ns);
  kube::ConnectionFlags& flags = options.connection;
  app.add_option("--context", flags.context, "The kubeconfig's context to use")->option_text("NAME");
  app.add_option("--cluster", flags.cluster, "The kubeconfig's cluster to use")->option_text("NAME");
  app.add_option("--user", flags.user, "The kubeconfig's user to use")->option_text("NAME");
  app.add_option("-s,--server", flags.server, "The API server's address")->option_text("URL");
  app.add_option("--tls-server-name", flags.server_name, "The name in the API server's certificate")
      ->option_text("NAME");
  app.add_option("--certificate-authority", flags.authority_file, "The CA of the API server's certificate")
      ->option_text("FILE");
  app.add_flag_function(
      "--insecure-skip-tls-verify", [&flags](std::int64_t count) { flags.insecure = count > 0; },
      "Do not verify the API server's certificate");
  app.add_option("--client-certificate", flags.certificate_file, "A client certificate for the API server")
      ->option_text("FILE");
  app.add_option("--client-key", flags.key_file, "Its key")->option_text("FILE");
  app.add_option("--token", flags.token, "A bearer token for the API server")->option_text("TOKEN");
  app.add_option("--as", flags.as.user, "The user to impersonate")->option_text("NAME");
  AsList(app.add_option("--as-group", flags.as.groups, "A group to impersonate. Repeatable"), "NAME", '\0');
  app.add_option("--as-uid", flags.as.uid, "The UID to impersonate")->option_text("UID");
  const auto set_timeout = [&flags](const std::string& text) {
    const std::optional<Duration> timeout = ParseDuration(ParseNumber<unsigned>(text) ? text + 's' : text);
    if (!timeout) throw CLI::ValidationError("--request-timeout", '"' + text + "\" is not a duration like 10s or 2m");
    flags.request_timeout =
        *timeout == Duration() ? std::chrono::hours(24) : std::chrono::ceil<std::chrono::seconds>(*timeout);
  };
  app.add_option_function<std::string>("--request-timeout", set_timeout,
                                       "The time that one request may take; 0 for no limit")
      ->option_text("DURATION");
}

void AddKeyFlags(CLI::App& app, Options& options) {
  AddSourceFlags(app, options);
  AddKubeletFlags(app, options);
  AddPublishingFlags(app, options);
  AddTopologyFlags(app, options);
  AddMeasuringFlags(app, options);
  AddServingFlags(app, options);
  AddHostFlags(app, options);
  AddSignalFlags(app, options);
  AddEnforcementFlags(app, options);
}

void AddCommands(CLI::App& app, Options& options) {
  using Command = Options::Command;
  app.require_subcommand(0, 1);
  app.option_defaults()->group(kGeneral);
  const auto add = [&](const char* name, Command command, const char* help) {
    return app.add_subcommand(name, help)
        ->fallthrough()
        ->footer("The options of nodeledger --help work here too.")
        ->callback([&options, command] { options.command = command; });
  };
  CLI::App* fit = add("fit", Command::kFit,
                      "Tell which nodes would admit a pod now; exit 0 if some would, 1 if none, 2 if it cannot tell");
  CLI::App* stranded = add("stranded", Command::kStranded, "Tell which free CPUs and devices no pod can use, and why");
  CLI::App* findings = add("findings", Command::kFindings, "List what is wrong with nodes and quotas, with the cures");
  CLI::App* zones = add("zones", Command::kZones, "Draw each NUMA zone, with who holds its CPUs");
  CLI::App* pods = add("pods", Command::kPods, "List pods, with what they hold and use");
  CLI::App* quotas =
      add("quotas", Command::kQuotas, "Draw the quota trees, with requests and use against each ceiling");
  CLI::App* explain = add("explain", Command::kExplain,
                          "Tell what a pod holds and is charged, and why it is not pinned or has no node");
  AddStatementFlags(*add("statement", Command::kStatement, "Tell what each team used in a month, or in some days"),
                    options);
  CLI::App* advise = add("advise", Command::kAdvise, "Tell whose quota is wasted or too small, and what to set");
  CLI::App* report = add("report", Command::kReport, "Write one HTML page with the zones, quotas, findings and advice");
  report->add_option("FILE", options.argument, "The file to write; by default standard output");
  for (CLI::App* command : {advise, report})
    AddDuration(*command, "--min-history", options.least_history, "Advise only on what has this much history")
        ->option_text("DURATION [168h]");
  CLI::App* trace = add("trace", Command::kTrace, "On a pinned pod's node, list what runs on the pod's CPUs");
  AddDuration(*trace, "--for", options.trace_for, "How long to trace");
  add("check", Command::kCheck, "Print what is wrong with the quotas; exit 1 on errors");
  CLI::App* capture = add("capture", Command::kCapture, "Save this node or the cluster, without secrets, for --from");
  capture->add_option("FILE", options.argument, "The .tar.gz to write, or - for standard output")->required();
  add("aggregate", Command::kAggregate, "Write a QuotaUsage for each quota of the cluster");
  CLI::App* release = add("release", Command::kRelease, "Undo every cap on this node");
  release->add_flag("--outlast-agent", options.release_outlasts_agent,
                    "Also wait for an enforcing agent to stop, and undo what it leaves");
  release->add_flag("--best-effort", options.release_is_best_effort, "Report a failure, but exit with 0");
  CLI::App* withdraw =
      add("withdraw", Command::kWithdraw, "Delete what we published for this node, once its agent has stopped");
  withdraw->add_flag("--all", options.withdraw_all,
                     "Delete the objects of every node, and all that the aggregator wrote");
  AddDuration(*withdraw, "--await-release", options.await_release,
              "Wait this long for the release pods on the nodes that enforced")
      ->needs("--all");
  add("config", Command::kConfig, "Check the settings, and print each with where it came from");

  for (CLI::App* command : {explain, trace})
    command->add_option("POD", options.argument, "NAME, pod/NAME or NAMESPACE/NAME")->required();
  fit->add_option("-f,--filename", options.argument, "Pods, or objects with a pod template: a file, a folder or -")
      ->option_text("FILE")
      ->required();
  stranded->add_option("-f,--filename", options.argument, "Weigh by these workloads, not by the pods that run")
      ->option_text("FILE");
  for (CLI::App* command : {fit, stranded, findings, zones, pods, explain, capture})
    AddNodeSelectionFlags(*command, options);
  for (CLI::App* command : {stranded, findings, zones, pods, quotas, explain})
    command->add_flag("-w,--watch", options.watch, "Print again whenever it changes");
  for (CLI::App* command : {fit, stranded, findings, zones, pods, quotas, trace, advise}) {
    command->add_option("-o,--output", options.output, "json, yaml or wide")
        ->check(CLI::IsMember({"json", "yaml", "wide"}))
        ->option_text("FORMAT");
  }
}

}  // namespace nodeledger
