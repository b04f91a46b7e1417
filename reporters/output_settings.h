#pragma once

#include <optional>
#include <string>

#include "reporters/topology/object.h"

namespace nodeledger {

// What we do for the sake of the exporter whose name we were started under.
struct PeerMode {
  enum class Kind { kNone, kNfd, kRte };

  Kind kind = Kind::kNone;
  std::optional<PodName> gated_pod;  // ours, if it waits for that exporter's conditions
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
