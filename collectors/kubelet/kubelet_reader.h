#pragma once

#include <array>
#include <optional>
#include <stop_token>
#include <string>

#include "accounting/kubelet/state.h"
#include "collectors/kubelet/checkpoints.h"
#include "collectors/kubelet/config_reader.h"
#include "collectors/kubelet/pod_resources_client.h"
#include "support/files.h"

namespace nodeledger {

// The folders that can hold the device manager's checkpoint. The kubelet keeps it in the usual folder even if its own
// has moved, but a container may have that folder mounted elsewhere.
std::vector<std::string> DeviceFolders(const KubeletPaths& paths);

// The checkpoint that was written last, or the place for one.
std::string DeviceCheckpointPath(const KubeletPaths& paths);

// Reads the kubelet's allocations and configuration, and notices when the kubelet restarts. Use from one thread only.
class KubeletReader {
 public:
  KubeletReader(KubeletPaths paths, KubeletAccess access);

  // Reads podresources, then the checkpoints. Each source can fail without failing the others.
  // Unless `thorough`, the allocatable resources of the last read are reused if nothing shows that they have changed.
  // `node` may be null.
  KubeletState Read(const Node* node, bool thorough, const std::stop_token& stop);

  // Reads only the CPU and memory checkpoints. The last Read must have found every source sound, and no other file of
  // the kubelet may have changed since. Empty if a Read is needed even so.
  std::optional<KubeletState> ReadWithoutList(const Node* node, const std::stop_token& stop);

  // True if the CPU and memory checkpoints have not changed since the last Read.
  [[nodiscard]] bool HasReadLatestCheckpoints() const;

  // True if the kubelet first answered less than 10 s ago and does not serve /configz yet.
  [[nodiscard]] bool AwaitsConfig() const;

 private:
  // A checkpoint with the text that it was parsed from.
  template <typename Checkpoint>
  struct Parsed {
    std::string text;
    Checkpoint checkpoint;
  };
  struct LastGood {
    std::optional<Parsed<CpuCheckpoint>> cpu;
    std::optional<Parsed<MemoryCheckpoint>> memory;
    std::optional<Parsed<DeviceCheckpoint>> devices;
  };
  using Statuses = std::array<std::optional<FileStatus>, 2>;

  [[nodiscard]] bool IsAllocatableCurrent(const Node* node) const;
  [[nodiscard]] Statuses CheckpointStatuses() const;
  void ReadCpuCheckpoint(KubeletState& state);
  void ReadMemoryCheckpoint(KubeletState& state);
  void ReadCheckpoints(KubeletState& state);
  void DoubtMissingDeviceCheckpoint(KubeletState& state) const;
  void NoteRun(bool answered, const std::optional<FileStatus>& socket);

  KubeletPaths paths_;
  KubeletAccess access_;
  PodResourcesClient client_;

  bool has_read_ = false;
  std::optional<FileStatus> socket_;  // as it was when the kubelet last answered
  std::optional<Instant> run_seen_;
  bool run_is_restart_ = false;
  bool is_device_checkpoint_missing_ = false;
  Statuses checkpoints_;               // the CPU and memory checkpoints, just before they were read
  std::optional<FileStatus> devices_;  // the same for the device checkpoint
  ResourceList node_allocatable_;      // the Node's, at the last read
  Instant allocatable_expires_ = Instant::min();
  LastGood last_good_;  // the last checkpoints that parsed, since the kubelet started
  KnownEntries cpu_entries_;
  KnownEntries memory_entries_;
  ConfigReader config_;
};

}  // namespace nodeledger
