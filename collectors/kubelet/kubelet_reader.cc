#include "collectors/kubelet/kubelet_reader.h"

#include <algorithm>
#include <system_error>

#include "accounting/zones/zones.h"
#include "collectors/kubelet/checkpoints.h"
#include "collectors/kubelet/config.h"
#include "support/unix_socket.h"

namespace nodeledger {
namespace {

using std::chrono::steady_clock;

// How long a restarted kubelet may take to get its pods from all its sources, and to open its HTTPS port.
constexpr std::chrono::seconds kStartUp(10);

// If a checkpoint is unreadable, use its last good copy, because podresources omits init containers.
template <typename Parse>
auto ReadCheckpoint(const std::string& path, const Parse& parse, std::string& last_good, KubeletState& state) {
  return Attempt([&] {
    std::string problem;
    try {
      std::string text = ReadFile(path);
      auto checkpoint = parse(text);
      last_good = std::move(text);
      return checkpoint;
    } catch (const std::system_error& error) {
      problem = error.what();
    } catch (const std::exception& error) {
      problem = path + " has an unknown checkpoint format: " + error.what();
    }
    if (last_good.empty()) throw std::runtime_error(problem);
    state.checkpoint_errors.push_back(problem);
    return parse(last_good);
  });
}

Duration UnchangedFor(std::initializer_list<std::optional<FileStatus>> files) {
  std::chrono::system_clock::time_point latest;
  for (const std::optional<FileStatus>& file : files) {
    if (file) latest = std::max(latest, file->changed);
  }
  return std::clamp<Duration>(std::chrono::system_clock::now() - latest, Duration(), std::chrono::hours(1));
}

Failure InvalidConfig(const std::string& problem) {
  return {
      problem + "; the topology policy stays unknown until --kubelet-config-uri points to the kubelet's configuration",
      Failure::Kind::kInvalid};
}

std::string DeviceCheckpointPath(const KubeletPaths& paths) {
  return JoinPath(JoinPath(paths.state_dir, kDeviceFolder), kDeviceCheckpointFile);
}

}  // namespace

KubeletReader::KubeletReader(KubeletPaths paths, KubeletAccess access)
    : paths_(std::move(paths)),
      access_(std::move(access)),
      client_(paths_.socket),
      configz_([this](const std::stop_token& stop) { return AskConfigz(stop); }) {}

KubeletState KubeletReader::Read(bool thorough, const std::stop_token& stop) {
  const std::optional<FileStatus> socket = StatusOf(paths_.socket);
  const std::optional<FileStatus> devices = StatusOf(DeviceCheckpointPath(paths_));
  if (socket != socket_) client_.Disconnect();
  if (thorough || socket != socket_ || devices != devices_) allocatable_.reset();
  devices_ = devices;

  KubeletState state;
  const Statuses before_list = CheckpointStatuses();
  // Read the checkpoints during the List call, and again if they changed.
  bool has_checkpoints = false;
  const auto read_early = [&] {
    if (!thorough && socket == socket_ && !std::exchange(has_checkpoints, true)) ReadCheckpoints(state);
  };
  state.pod_resources =
      Attempt([&] { return client_.Read(std::exchange(allocatable_, std::nullopt), stop, read_early); });
  NoteRun(state.pod_resources.ok(), socket);
  state.failed_calls = client_.failed_calls();
  if (has_checkpoints && state.checkpoint_errors.empty() && StatusOf(DeviceCheckpointPath(paths_)) == devices) {
    const Statuses early = std::exchange(checkpoints_, CheckpointStatuses());
    if (checkpoints_[0] != early[0]) ReadCpuCheckpoint(state);
    if (checkpoints_[1] != early[1]) ReadMemoryCheckpoint(state);
  } else {
    ReadCheckpoints(state);
  }
  state.checkpoints_changed_during_list = checkpoints_ != before_list;
  state.unchanged_for = UnchangedFor({socket, devices, checkpoints_[0], checkpoints_[1]});

  if (!config_) ReadConfig(stop);
  state.config = config_;
  state.just_restarted = run_is_restart_ && run_seen_ && steady_clock::now() - *run_seen_ < kStartUp;
  // Cache the allocatable resources: the CPU and memory managers compute them only once, when they start.
  if (state.cpu_checkpoint && state.memory_checkpoint && ActiveManagers(state) &&
      state.pod_resources->allocatable.devices.empty())
    allocatable_ = state.pod_resources->allocatable;
  return state;
}

KubeletReader::Statuses KubeletReader::CheckpointStatuses() const {
  if (paths_.state_dir.empty()) return {};
  return {StatusOf(JoinPath(paths_.state_dir, kCpuCheckpointFile)),
          StatusOf(JoinPath(paths_.state_dir, kMemoryCheckpointFile))};
}

bool KubeletReader::HasReadLatestCheckpoints() const { return CheckpointStatuses() == checkpoints_; }

void KubeletReader::ReadCpuCheckpoint(KubeletState& state) {
  state.cpu_checkpoint =
      ReadCheckpoint(JoinPath(paths_.state_dir, kCpuCheckpointFile), ParseCpuCheckpoint, last_good_.cpu, state);
}

void KubeletReader::ReadMemoryCheckpoint(KubeletState& state) {
  state.memory_checkpoint = ReadCheckpoint(JoinPath(paths_.state_dir, kMemoryCheckpointFile), ParseMemoryCheckpoint,
                                           last_good_.memory, state);
}

void KubeletReader::ReadCheckpoints(KubeletState& state) {
  checkpoints_ = CheckpointStatuses();
  state.checkpoint_errors.clear();
  if (paths_.state_dir.empty()) {
    const Failure off{"the checkpoints are switched off", Failure::Kind::kNotRequested};
    state.cpu_checkpoint = off;
    state.memory_checkpoint = off;
    state.device_checkpoint = off;
    return;
  }
  ReadCpuCheckpoint(state);
  ReadMemoryCheckpoint(state);
  // The kubelet writes the device checkpoint only after a device plugin has registered, so it may be missing.
  const std::string devices = DeviceCheckpointPath(paths_);
  const bool never_written =
      last_good_.devices.empty() && access(devices.c_str(), F_OK) != 0 && errno == ENOENT && state.cpu_checkpoint;
  state.device_checkpoint =
      never_written ? DeviceCheckpoint() : ReadCheckpoint(devices, ParseDeviceCheckpoint, last_good_.devices, state);
}

// Detects a kubelet restart by the new socket that each start creates, and forgets what was cached before it.
void KubeletReader::NoteRun(bool answered, const std::optional<FileStatus>& socket) {
  const bool is_first_read = !std::exchange(has_read_, true);
  if (!answered || socket == socket_ || (socket_ && socket_->is_folder)) return;
  socket_ = socket;
  run_seen_ = steady_clock::now();
  run_is_restart_ = !is_first_read;
  config_ = {};
  configz_.Reset();
  last_good_ = {};
}

bool KubeletReader::AwaitsConfig() const {
  return config_.status().Is(Failure::Kind::kUnavailable) && run_seen_ && steady_clock::now() - *run_seen_ < kStartUp;
}

Result<KubeletConfig> KubeletReader::AskConfigz(const std::stop_token& stop) const {
  try {
    return ParseConfigz(GetFromKubelet(paths_.config_uri, access_, stop));
  } catch (const kube::TransportError& error) {
    return Failure{error.what(), Failure::Kind::kUnavailable};
  } catch (const std::exception& error) {
    return InvalidConfig(error.what());
  }
}

void KubeletReader::ReadConfig(const std::stop_token& stop) {
  if (IsHttpUrl(paths_.config_uri)) {
    config_ = configz_.Get(stop);
  } else {
    config_ = Attempt([this] { return ReadConfigFiles(); });
    if (!config_) config_ = InvalidConfig(config_.error());
  }
  if (paths_.topology_policy.empty()) return;
  if (!config_) config_ = KubeletConfig();
  config_->topology_policy = paths_.topology_policy;
  config_->topology_scope = paths_.topology_scope;
}

KubeletConfig KubeletReader::ReadConfigFiles() const {
  // The running kubelet's flags say which config files it reads. The flags also override the values in those files.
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

}  // namespace nodeledger
