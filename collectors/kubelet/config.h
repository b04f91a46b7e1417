#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "accounting/kubelet/state.h"

// The kubelet's settings, by its own order: defaults, then the file, then drop-ins, then flags.
// Each function throws std::runtime_error on a value that the kubelet would refuse.

namespace nodeledger {

// Values by flag name, without dashes.
using KubeletFlags = std::map<std::string, std::string>;

// From the text of /proc/PID/cmdline. Empty unless that process is a plain kubelet.
KubeletFlags ParseKubeletCommandLine(std::string_view cmdline);

// `files` is the main file, if there is one, and then the drop-ins in order.
KubeletConfig ReadKubeletConfig(const std::vector<std::string>& files, const KubeletFlags& flags);

// The reply of /configz, which has the effective values.
KubeletConfig ParseConfigz(std::string_view body);

// A configuration file that reads back as `config`, and has nothing else in it.
std::string EncodeKubeletConfig(const KubeletConfig& config);

}  // namespace nodeledger
