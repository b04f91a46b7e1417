#pragma once

#include <optional>
#include <string>

#include "reporters/topology/object.h"

namespace nodeledger {

// Drop-in mode: how we imitate the exporter (the "peer") whose program name we were started under.
struct PeerMode {
  enum class Kind { kNone, kNfd, kRte };

  Kind kind = Kind::kNone;
  std::optional<PodName> gated_pod;  // our own pod, if it has that exporter's readiness gates
  bool exposes_timing = false;
};

// The settings that the node agent's outputs share.
struct OutputSettings {
  std::string node_name;
  bool publish = true;  // false means that nothing is written to the API server
  bool shadow = false;  // write nothing, and compare with another exporter instead
  Duration scan_interval{};
  Duration usage_interval{};  // zero if use is not measured
  Duration report_interval{};
  TopologySettings topology;
  std::string fingerprint_file;
  PeerMode peer;

  [[nodiscard]] bool MayWrite() const { return publish && !shadow; }
};

}  // namespace nodeledger
