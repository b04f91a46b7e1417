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
  std::string root;  // of the host
  std::string socket;
  std::string state_dir;        // empty for no checkpoints
  std::string config_uri;       // a path or an HTTP URL; empty means the kubelet's own --config, else the usual place
  std::string config_dir;       // of drop-ins; empty means the kubelet's own --config-dir, else the usual place
  std::string topology_policy;  // with the scope, in place of what the configuration says
  std::string topology_scope;
};

// Reads everything that the kubelet tells, and notices when it restarts. For one thread.
class KubeletReader {
 public:
  KubeletReader(KubeletPaths paths, KubeletAccess access);

  // podresources, then the checkpoints. Each fails by itself. The configuration is read once for each run of the
  // kubelet, since that is when an edit takes effect.
  // Unless `thorough`, what is allocatable is taken from the last read where it cannot have changed.
  KubeletState Read(bool thorough, const std::stop_token& stop);

  // True if the CPU and memory checkpoints are still those of the last read.
  [[nodiscard]] bool HasReadLatestCheckpoints() const;

  // True for a short while if a kubelet that has just appeared does not serve /configz yet.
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
  Statuses checkpoints_;                   // of CPU and memory, just before they were read
  std::optional<FileStatus> devices_;      // the same for the device checkpoint
  std::optional<Allocation> allocatable_;  // kept only without devices, whose health can change at any time
  Texts last_good_;                        // of this run of the kubelet
  BackgroundRetry<KubeletConfig> configz_;
};

}  // namespace nodeledger
