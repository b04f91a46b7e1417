#include "collectors/kubelet/kubelet_reader.h"

#include <algorithm>

#include "collectors/kubelet/checkpoints.h"
#include "collectors/kubelet/config.h"

namespace nodeledger {
namespace {

using Clock = std::chrono::steady_clock;

// How long a kubelet that has come back is given to hear from its pod sources, and to open its HTTPS port.
constexpr std::chrono::seconds kStartUp(10);

template <typename Parse>
auto ReadCheckpoint(const std::string& path, const Parse& parse) {
  return Attempt([&] {
    const std::string text = ReadFile(path);
    try {
      return parse(text);
    } catch (const std::exception& error) {
      throw std::runtime_error(path + " is not a checkpoint that we know: " + error.what());
    }
  });
}

std::string DeviceCheckpointPath(const KubeletPaths& paths) {
  return JoinPath(JoinPath(paths.state_dir, kDeviceFolder), kDeviceCheckpointFile);
}

}  // namespace

KubeletReader::KubeletReader(KubeletPaths paths, KubeletAccess access)
    : paths_(std::move(paths)), access_(std::move(access)), client_(paths_.socket) {}

KubeletState KubeletReader::Read(const std::stop_token& stop) {
  KubeletState state;
  state.pod_resources = Attempt([&] { return client_.Read(stop); });
  NoteRun(state.pod_resources.ok());
  state.failed_calls = client_.failed_calls();
  ReadCheckpoints(state);
  state.unchanged_for = UnchangedFor();

  if (!config_) ReadConfig(stop);
  state.config = config_;
  state.just_restarted = run_is_restart_ && run_seen_ && Clock::now() - *run_seen_ < kStartUp;
  return state;
}

void KubeletReader::ReadCheckpoints(KubeletState& state) const {
  if (paths_.state_dir.empty()) {
    const Failure off{"the checkpoints are switched off"};
    state.cpu_checkpoint = off;
    state.memory_checkpoint = off;
    state.device_checkpoint = off;
    return;
  }
  state.cpu_checkpoint = ReadCheckpoint(JoinPath(paths_.state_dir, kCpuCheckpointFile), ParseCpuCheckpoint);
  state.memory_checkpoint = ReadCheckpoint(JoinPath(paths_.state_dir, kMemoryCheckpointFile), ParseMemoryCheckpoint);
  // The kubelet writes this one only once a device plugin has registered.
  const std::string devices = DeviceCheckpointPath(paths_);
  const bool never_written = access(devices.c_str(), F_OK) != 0 && errno == ENOENT && state.cpu_checkpoint;
  state.device_checkpoint = never_written ? DeviceCheckpoint() : ReadCheckpoint(devices, ParseDeviceCheckpoint);
}

// Each run of the kubelet makes a new socket.
void KubeletReader::NoteRun(bool answered) {
  const bool is_first_read = !std::exchange(has_read_, true);
  const std::optional<FileStatus> socket = StatusOf(paths_.socket);
  if (!answered || socket == socket_ || (socket_ && socket_->is_folder)) return;
  socket_ = socket;
  run_seen_ = Clock::now();
  run_is_restart_ = !is_first_read;
  config_ = {};
}

bool KubeletReader::AwaitsConfig() const {
  return config_unreachable_ && run_seen_ && Clock::now() - *run_seen_ < kStartUp;
}

void KubeletReader::ReadConfig(const std::stop_token& stop) {
  config_unreachable_ = false;
  try {
    config_ = IsHttpUrl(paths_.config_uri) ? ParseConfigz(GetFromKubelet(paths_.config_uri, access_, stop))
                                           : ReadConfigFiles();
  } catch (const kube::TransportError& error) {
    config_ = Failure{error.what()};
    config_unreachable_ = true;
  } catch (const std::exception& error) {
    config_ =
        Failure{std::string(error.what()) + "; the topology policy stays unknown until --kubelet-config-uri finds it"};
  }
  if (paths_.topology_policy.empty()) return;
  if (!config_) config_ = KubeletConfig();
  config_unreachable_ = false;
  config_->topology_policy = paths_.topology_policy;
  config_->topology_scope = paths_.topology_scope;
}

KubeletConfig KubeletReader::ReadConfigFiles() const {
  // The running kubelet's own flags say which files count, and override them.
  const pid_t pid = ListenerOf(paths_.socket).value_or(0);
  const std::string cmdline = JoinPath(paths_.root, "proc/" + std::to_string(pid) + "/cmdline");
  const KubeletFlags flags = ParseKubeletCommandLine(TryReadFile(cmdline).value_or(""));
  const auto choose = [&](const std::string& given, const char* flag, const char* usual) {
    if (!given.empty()) return given;
    if (flags.empty()) return JoinPath(paths_.root, usual);
    return flags.contains(flag) ? JoinPath(paths_.root, flags.at(flag)) : "";
  };
  const std::string main = choose(paths_.config_uri, "config", "var/lib/kubelet/config.yaml");
  const std::string drop_ins = choose(paths_.config_dir, "config-dir", "etc/kubernetes/kubelet.conf.d");
  std::vector<std::string> files = drop_ins.empty() ? std::vector<std::string>() : FindFiles(drop_ins, {".conf"});
  if (!main.empty() && (files.empty() || StatusOf(main))) files.insert(files.begin(), main);
  return ReadKubeletConfig(files, flags);
}

Duration KubeletReader::UnchangedFor() const {
  std::chrono::system_clock::time_point latest;
  for (const std::string& path : {paths_.socket, JoinPath(paths_.state_dir, kCpuCheckpointFile),
                                  JoinPath(paths_.state_dir, kMemoryCheckpointFile), DeviceCheckpointPath(paths_)}) {
    if (const auto status = StatusOf(path)) latest = std::max(latest, status->changed);
  }
  return std::clamp<Duration>(std::chrono::system_clock::now() - latest, Duration(), std::chrono::hours(1));
}

}  // namespace nodeledger
