#pragma once

#include <array>
#include <optional>
#include <stop_token>
#include <string>

#include "accounting/kubelet/state.h"
#include "collectors/kubelet/background_retry.h"
#include "collectors/kubelet/endpoint.h"
#include "collectors/kubelet/pod_resources_client.h"
#include "support/files.h"

namespace nodeledger {

struct KubeletPaths {
  std::string root;  // where the host's file system is mounted
  std::string socket;
  std::string state_dir;        // empty means that no checkpoints are read
  std::string config_uri;       // a path or an HTTP URL; if empty, the kubelet's --config, else the default path
  std::string config_dir;       // the drop-in folder; if empty, the kubelet's --config-dir, else the default path
  std::string topology_policy;  // if set, this and topology_scope override the kubelet's configuration
  std::string topology_scope;
};

// Reads the kubelet's allocations and configuration, and notices when the kubelet restarts. Use from one thread only.
class KubeletReader {
 public:
  KubeletReader(KubeletPaths paths, KubeletAccess access);

  // Reads podresources, then the checkpoints. Each source can fail without failing the others.
  // The configuration is read once per kubelet start, because an edit only takes effect at a restart.
  // Unless `thorough`, the allocatable resources of the last read are reused if they cannot have changed.
  KubeletState Read(bool thorough, const std::stop_token& stop);

  // True if the CPU and memory checkpoints have not changed since the last Read.
  [[nodiscard]] bool HasReadLatestCheckpoints() const;

  // True if the kubelet first answered less than 10 s ago and does not serve /configz yet.
  [[nodiscard]] bool AwaitsConfig() const;

 private:
  struct Texts {
    std::string cpu;
    std::string memory;
    std::string devices;
  };
  using Statuses = std::array<std::optional<FileStatus>, 2>;

  [[nodiscard]] Statuses CheckpointStatuses() const;
  void ReadCpuCheckpoint(KubeletState& state);
  void ReadMemoryCheckpoint(KubeletState& state);
  void ReadCheckpoints(KubeletState& state);
  void NoteRun(bool answered, const std::optional<FileStatus>& socket);
  Result<KubeletConfig> AskConfigz(const std::stop_token& stop) const;
  void ReadConfig(const std::stop_token& stop);
  [[nodiscard]] KubeletConfig ReadConfigFiles() const;

  KubeletPaths paths_;
  KubeletAccess access_;
  PodResourcesClient client_;

  bool has_read_ = false;
  std::optional<FileStatus> socket_;  // as it was when the kubelet last answered
  std::optional<Instant> run_seen_;
  bool run_is_restart_ = false;
  Result<KubeletConfig> config_;
  Statuses checkpoints_;                   // the CPU and memory checkpoints, just before they were read
  std::optional<FileStatus> devices_;      // the same for the device checkpoint
  std::optional<Allocation> allocatable_;  // not cached if there are devices: their health can change at any time
  Texts last_good_;                        // the last checkpoints that parsed, since the kubelet started
  BackgroundRetry<KubeletConfig> configz_;
};

}  // namespace nodeledger
