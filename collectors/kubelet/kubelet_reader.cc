#include "collectors/kubelet/kubelet_reader.h"

#include <algorithm>
#include <system_error>

#include "accounting/zones/zones.h"

namespace nodeledger {
namespace {

using std::chrono::steady_clock;

// How long a restarted kubelet may take to get its pods from all its sources, and to open its HTTPS port.
constexpr std::chrono::seconds kStartUp(10);

// No file shows that a device plugin has died. The Node shows it within this time, the default of the kubelet's
// nodeStatusUpdateFrequency.
constexpr std::chrono::seconds kNodeStatusPeriod(10);

// If a checkpoint is unreadable, use its last good copy, because podresources omits init containers.
// Most scans find a checkpoint unchanged, and that of the devices lists every device, so equal text is not parsed
// again.
template <typename Parse, typename Parsed>
auto ReadCheckpoint(const std::string& path, const Parse& parse, std::optional<Parsed>& last_good,
                    KubeletState& state) {
  return Attempt([&] {
    std::string problem;
    try {
      if (std::string text = ReadFile(path); !last_good || text != last_good->text) {
        auto checkpoint = parse(text);
        last_good = Parsed{std::move(text), std::move(checkpoint)};
      }
      return last_good->checkpoint;
    } catch (const std::system_error& error) {
      problem = error.what();
    } catch (const std::exception& error) {
      problem = path + " has an unknown checkpoint format: " + error.what();
    }
    if (!last_good) throw std::runtime_error(problem);
    state.checkpoint_errors.push_back(problem);
    return last_good->checkpoint;
  });
}

Duration UnchangedFor(std::initializer_list<std::optional<FileStatus>> files) {
  std::chrono::system_clock::time_point latest;
  for (const std::optional<FileStatus>& file : files) {
    if (file) latest = std::max(latest, file->changed);
  }
  return std::clamp<Duration>(std::chrono::system_clock::now() - latest, Duration(), std::chrono::hours(1));
}

}  // namespace

std::vector<std::string> DeviceFolders(const KubeletPaths& paths) {
  if (paths.state_dir.empty()) return {};
  std::vector<std::string> folders = {JoinPath(JoinPath(paths.root, kUsualKubeletFolder), kDeviceFolder)};
  if (std::string own = JoinPath(paths.state_dir, kDeviceFolder); own != folders.front())
    folders.push_back(std::move(own));
  return folders;
}

std::string DeviceCheckpointPath(const KubeletPaths& paths) {
  const auto written_at = [](const std::string& folder) {
    return StatusOf(JoinPath(folder, kDeviceCheckpointFile)).value_or(FileStatus()).modified;
  };
  const std::vector<std::string> folders = DeviceFolders(paths);
  if (folders.empty()) return "";
  const bool is_second = folders.size() > 1 && written_at(folders[1]) > written_at(folders[0]);
  return JoinPath(folders[is_second ? 1 : 0], kDeviceCheckpointFile);
}

KubeletReader::KubeletReader(KubeletPaths paths, KubeletAccess access)
    : paths_(std::move(paths)), access_(std::move(access)), client_(paths_.socket), config_(paths_, access_) {}

KubeletState KubeletReader::Read(const Node* node, bool thorough, const std::stop_token& stop) {
  const std::optional<FileStatus> socket = StatusOf(paths_.socket);
  const std::optional<FileStatus> devices = StatusOf(DeviceCheckpointPath(paths_));
  if (socket != socket_) client_.Disconnect();
  const Instant start = steady_clock::now();
  const bool reuses_allocatable = !thorough && socket == socket_ && devices == devices_ && IsAllocatableCurrent(node);
  if (node != nullptr && !reuses_allocatable) node_allocatable_ = node->allocatable;
  devices_ = devices;

  KubeletState state;
  const Statuses before_list = CheckpointStatuses();
  // Read the checkpoints during the List call, and again if they changed.
  bool has_checkpoints = false;
  const auto read_early = [&] {
    if (!thorough && socket == socket_ && !std::exchange(has_checkpoints, true)) ReadCheckpoints(state);
  };
  state.pod_resources = Attempt([&] { return client_.Read(reuses_allocatable, stop, read_early); });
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

  DoubtMissingDeviceCheckpoint(state);
  state.just_restarted = run_is_restart_ && run_seen_ && steady_clock::now() - *run_seen_ < kStartUp;
  config_.Read(node, thorough, stop, state);
  if (!state.cpu_checkpoint || !state.memory_checkpoint || !ActiveManagers(state)) {
    allocatable_expires_ = Instant::min();
  } else if (!reuses_allocatable) {
    // The CPU and memory managers compute their allocatable resources only once, when they start.
    allocatable_expires_ =
        state.pod_resources->allocatable->devices.empty() ? Instant::max() : start + kNodeStatusPeriod;
  }
  return state;
}

std::optional<KubeletState> KubeletReader::ReadWithoutList(const Node* node, const std::stop_token& stop) {
  // A kubelet that starts writes its checkpoints before it makes its socket.
  if (!IsAllocatableCurrent(node) || !client_.IsConnected()) return std::nullopt;
  KubeletState state{.pod_resources = PodResources{.allocatable = client_.allocatable()},
                     .device_checkpoint = last_good_.devices ? last_good_.devices->checkpoint : DeviceCheckpoint(),
                     .failed_calls = client_.failed_calls(),
                     .list_was_skipped = true};
  checkpoints_ = CheckpointStatuses();
  ReadCpuCheckpoint(state);
  ReadMemoryCheckpoint(state);
  if (!state.checkpoint_errors.empty()) return std::nullopt;
  state.unchanged_for = UnchangedFor({socket_, devices_, checkpoints_[0], checkpoints_[1]});
  config_.Read(node, false, stop, state);
  return state;
}

bool KubeletReader::IsAllocatableCurrent(const Node* node) const {
  return steady_clock::now() < allocatable_expires_ && (node == nullptr || node->allocatable == node_allocatable_);
}

KubeletReader::Statuses KubeletReader::CheckpointStatuses() const {
  if (paths_.state_dir.empty()) return {};
  return {StatusOf(JoinPath(paths_.state_dir, kCpuCheckpointFile)),
          StatusOf(JoinPath(paths_.state_dir, kMemoryCheckpointFile))};
}

bool KubeletReader::HasReadLatestCheckpoints() const { return CheckpointStatuses() == checkpoints_; }

void KubeletReader::ReadCpuCheckpoint(KubeletState& state) {
  const auto parse = [this](std::string_view text) { return ParseCpuCheckpoint(text, cpu_entries_); };
  state.cpu_checkpoint = ReadCheckpoint(JoinPath(paths_.state_dir, kCpuCheckpointFile), parse, last_good_.cpu, state);
}

void KubeletReader::ReadMemoryCheckpoint(KubeletState& state) {
  const auto parse = [this](std::string_view text) { return ParseMemoryCheckpoint(text, memory_entries_); };
  state.memory_checkpoint =
      ReadCheckpoint(JoinPath(paths_.state_dir, kMemoryCheckpointFile), parse, last_good_.memory, state);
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
  is_device_checkpoint_missing_ =
      !last_good_.devices && access(devices.c_str(), F_OK) != 0 && errno == ENOENT && state.cpu_checkpoint;
  state.device_checkpoint = is_device_checkpoint_missing_
                                ? DeviceCheckpoint()
                                : ReadCheckpoint(devices, ParseDeviceCheckpoint, last_good_.devices, state);
}

void KubeletReader::DoubtMissingDeviceCheckpoint(KubeletState& state) const {
  if (!is_device_checkpoint_missing_ || !state.pod_resources) return;
  const auto has_devices = [](const ListedPod& pod) { return !DevicesOf(pod.allocation).empty(); };
  if (state.pod_resources->allocatable->devices.empty() && std::ranges::none_of(state.pod_resources->pods, has_devices))
    return;
  state.device_checkpoint = Failure{"the kubelet has devices, but " + DeviceCheckpointPath(paths_) + " is missing"};
}

// Detects a kubelet restart by the new socket that each start creates, and forgets what was cached before it.
void KubeletReader::NoteRun(bool answered, const std::optional<FileStatus>& socket) {
  const bool is_first_read = !std::exchange(has_read_, true);
  if (!answered || socket == socket_ || (socket_ && socket_->is_folder)) return;
  socket_ = socket;
  run_seen_ = steady_clock::now();
  run_is_restart_ = !is_first_read;
  config_.Forget();
  last_good_ = {};
}

bool KubeletReader::AwaitsConfig() const {
  return config_.IsUnavailable() && run_seen_ && steady_clock::now() - *run_seen_ < kStartUp;
}

}  // namespace nodeledger
