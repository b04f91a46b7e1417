// Translates the settings of Node Feature Discovery's nfd-topology-updater.

#include "agent/drop_in/peer.h"
#include "agent/settings/layers.h"
#include "support/environment.h"
#include "support/files.h"

namespace nodeledger {
namespace {

// NFD's Helm chart mounts the podresources socket as a file, and that mount goes stale when the kubelet restarts. The
// chart also mounts the kubelet's folder, which always has the live socket, so prefer that path.
void PassSocket(Translator& nfd) {
  const std::string in_folder = JoinPath(nfd["kubelet-state-dir"].text, "pod-resources/kubelet.sock");
  const std::optional<FileStatus> given = StatusOf(nfd["podresources-socket"].text);
  if (nfd["podresources-socket"].is_given && given && given == StatusOf(in_folder))
    return nfd.Set("podresources-socket", "podresources-socket", in_folder);
  nfd.PassPath("podresources-socket", "podresources-socket");
}

void TranslateNfdSources(Translator& nfd) {
  // NFD's image expects the host's sysfs at /host-sys. A plain build of NFD uses /sys, which is our default too.
  if (!nfd.HasOwn("root") && IsFolder("/host-sys")) nfd.SetList("sysfs", "/host-sys", {"/host-sys"});
  PassSocket(nfd);
  nfd.PassPath("kubelet-state-dir", "kubelet-state-dir");
  if (nfd["kubelet-state-dir"].text.empty()) nfd.Set("no-checkpoints", "kubelet-state-dir", "true");

  nfd.Pass("kubelet-config-uri", "kubelet-config-uri");
  if (const std::string address = Variable("NODE_ADDRESS"); !address.empty()) {
    nfd.SetList("kubelet-address", "NODE_ADDRESS", {address});
  } else if (nfd["kubelet-config-uri"].text.empty() && !nfd.HasOwn("root") && !nfd.HasOwn("kubelet-address") &&
             !nfd.HasOwn("kubelet-config-uri")) {
    throw ExitError(1, "set NODE_ADDRESS, or pass -kubelet-config-uri");
  }
  if (nfd["api-auth-token-file"].is_given || StatusOf(nfd["api-auth-token-file"].text))
    nfd.Pass("kubelet-token-file", "api-auth-token-file");
  if (!nfd.HasOwn("kubelet-ca-file")) nfd.SetList("kubelet-insecure-tls", "nfd-topology-updater", {"true"});
}

void TranslatePorts(Translator& nfd) {
  if (nfd["grpc-health"].is_given && nfd.Port("grpc-health") != 0)
    nfd.Refuse("grpc-health", "there is no gRPC health service; drop the flag, and probe /healthz on the metrics port");
  const bool is_old = nfd["metrics"].is_given && !nfd["port"].is_given;
  if (nfd["metrics"].is_given && !is_old) nfd.Refuse("metrics", "-port replaces it; give one of the two");
  const char* flag = is_old ? "metrics" : "port";
  const int port = nfd.Port(flag);
  nfd.Set("listen", flag, is_old && port == 0 ? "" : ':' + std::to_string(port));
}

bool TranslateNfd(Translator& nfd) {
  if (!nfd.positional().empty()) throw std::runtime_error("unexpected argument \"" + nfd.positional().front() + '"');
  nfd.result().mode.kind = PeerMode::Kind::kNfd;
  for (const char* same : {"kubeconfig", "no-publish", "oneshot"}) nfd.Pass(same, same);
  nfd.Pass("interval", "sleep-interval");
  if (!nfd.IsOn("pods-fingerprint")) nfd.Set("fingerprint-method", "pods-fingerprint", "none");
  if (nfd["watch-namespace"].text != "*") nfd.Pass("only-namespace", "watch-namespace");
  TranslateNfdSources(nfd);
  TranslatePorts(nfd);

  const std::string& config = nfd["config"].text;
  if (!StatusOf(config)) return true;
  VisitYamlFile(config, [&](JsonView file) {
    NoteUnknownKeys(file, {"excludeList"}, config);
    nfd.ExcludeResources(file["excludeList"], config);
  });
  return true;
}

}  // namespace

const Peer& NfdTopologyUpdater() {
  static const Peer kPeer{"nfd-topology-updater",
                          {{"api-auth-token-file", "/var/run/secrets/kubernetes.io/serviceaccount/token"},
                           {"config", "/etc/kubernetes/node-feature-discovery/nfd-topology-updater.conf"},
                           {"grpc-health", "8082"},
                           {"kubeconfig", ""},
                           {"kubelet-config-uri", ""},
                           {"kubelet-state-dir", "/host-var/lib/kubelet"},
                           {"metrics", "8081"},
                           {"no-publish", "false"},
                           {"oneshot", "false"},
                           {"podresources-socket", "/host-var/lib/kubelet/pod-resources/kubelet.sock"},
                           {"pods-fingerprint", "true"},
                           {"port", "8080"},
                           {"sleep-interval", "60s"},
                           {"watch-namespace", "*"}},
                          TranslateNfd};
  return kPeer;
}

}  // namespace nodeledger
