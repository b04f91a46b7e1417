#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "accounting/kubelet/state.h"

// Reads the kubelet's settings with the kubelet's own precedence, lowest first: defaults, the config file, drop-in
// files, flags. Each function throws std::runtime_error on a value that the kubelet would refuse.

namespace nodeledger {

// Values by flag name, without the leading "--".
using KubeletFlags = std::map<std::string, std::string>;

// Parses the text of /proc/PID/cmdline. Returns no flags unless the program is named "kubelet".
KubeletFlags ParseKubeletCommandLine(std::string_view cmdline);

// `files` is the main file, if there is one, and then the drop-ins in order.
KubeletConfig ReadKubeletConfig(const std::vector<std::string>& files, const KubeletFlags& flags);

// Parses the response of the kubelet's /configz, which has the effective values.
KubeletConfig ParseConfigz(std::string_view body);

// Returns a KubeletConfiguration file that parses back to `config` and has no other settings.
std::string EncodeKubeletConfig(const KubeletConfig& config);

}  // namespace nodeledger
