#pragma once

#include "reporters/publishing/object_keeper.h"
#include "reporters/topology/wire.h"

namespace nodeledger {

// The NodeResourceTopology, as an ObjectKeeper's Format.
class TopologyFormat {
 public:
  using Object = TopologyObject;
  using Stored = StoredTopology;

  static constexpr const char* kKind = "NodeResourceTopology";
  static constexpr const char* kCollection = kTopologiesPath;

  // With a `timing_interval`, each write carries resource-topology-exporter's timing annotations.
  explicit TopologyFormat(std::optional<Duration> timing_interval = {}) : timing_interval_(timing_interval) {}

  [[nodiscard]] Stored Decode(JsonView object) const;
  [[nodiscard]] JsonOutput Encode(const Object& object) const { return TopologyJson(WithTiming(object)); }
  [[nodiscard]] JsonOutput Patch(const Stored& stored, const Object& object) const;
  Stored Written(const Object& object, std::string version);
  static std::string DescribeChange(const Stored& stored, const Object& object);

 private:
  [[nodiscard]] Object WithTiming(Object object) const;

  std::optional<Duration> timing_interval_;
  Instant last_write_ = std::chrono::steady_clock::now();
};

using TopologyKeeper = ObjectKeeper<TopologyFormat>;

// Writes nothing. It compares the stored object with ours, and logs the differences whenever they change.
class ShadowKeeper final : public TopologyKeeper {
 public:
  using TopologyKeeper::TopologyKeeper;

 private:
  bool MayWrite(const std::optional<StoredTopology>& stored, const TopologyObject& ours,
                PublishStatus& status) override;

  std::string last_report_;
};

}  // namespace nodeledger
