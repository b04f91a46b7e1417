#pragma once

#include <atomic>
#include <optional>
#include <stop_token>
#include <string>

#include "base/time.h"
#include "collectors/kubelet/kubelet_reader.h"
#include "support/log.h"
#include "support/unique_fd.h"

namespace nodeledger {

// What wakes the scan loop: the kubelet replacing a checkpoint or its socket, and pokes from other threads.
class Triggers {
 public:
  // Later causes say more, and win when several come together. A checkpoint is that of CPUs or memory, and the kubelet
  // is any other change of its.
  enum class Cause { kTimer, kCheckpoint, kObjects, kKubelet };

  // Touching `notify_file`, if one is named, counts as a change of the kubelet's. It is created if it is missing.
  Triggers(const KubeletPaths& paths, std::string notify_file);

  // Any thread may call it.
  void Poke(Cause cause);

  // Call before each scan: folders can appear late, or be replaced. False if some change could go unnoticed.
  bool WatchFolders(Cause cause);

  // Returns at the first event, at `deadline`, or on a stop request. Events during a scan are kept for the next call.
  Cause Wait(std::optional<Instant> deadline, const std::stop_token& stop);

 private:
  void WatchNotifyFile();
  std::optional<Cause> DrainFileEvents();

  std::string state_dir_;
  std::string socket_dir_;
  std::string socket_name_;
  std::string notify_file_;
  ProblemLog notify_log_{"--notify-file"};
  bool is_watching_ = false;
  UniqueFd inotify_;
  UniqueFd wake_;
  std::atomic<unsigned> pokes_ = 0;  // a bit for each cause
};

}  // namespace nodeledger
