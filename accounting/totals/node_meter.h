#pragma once

#include "accounting/totals/batch.h"
#include "accounting/totals/meter_pass.h"
#include "accounting/usage/cpu_counter.h"

namespace nodeledger {

// Turns a node's passes over the cgroups into readings of each pod, and into batches of what the pods consumed.
class NodeMeter {
 public:
  struct Settings {
    std::string boot;           // the kernel's boot id
    MeterTime booted{};         // the node's wall clock at Instant()
    Duration usage_interval{};  // between passes
  };

  // Without a call of Resume, the meter counts from its first pass.
  explicit NodeMeter(Settings settings) : settings_(std::move(settings)), origin_(settings_.booted) {}

  // Continues from another agent's state. What this meter has counted itself is dropped, because the next pass counts
  // from that state's counters.
  void Resume(MeterState state);

  // Returns false and does nothing unless the pass is later than the last one.
  bool Observe(const MeterPass& pass);

  // The pods that ran in the last window, with what each has consumed. Nothing else of the report is set.
  [[nodiscard]] NodeReport Readings() const;

  // Drops the batches that the aggregator has counted.
  void Acknowledge(MeterTime counted_until);

  // Returns the state to store. First it seals the open batch, unless three batches are still waiting to be counted.
  MeterState Seal();

 private:
  struct Tracked {
    std::optional<MeteredPod> pod;
    PodReading reading;
    Consumption consumed;
    CpuCounter counter;
    std::uint64_t inode = 0;
    std::optional<Instant> began;
    Instant found;                             // the first pass that had its cgroup
    Instant present;                           // the last one
    Instant seen;                              // its requests and memory are counted up to here
    Instant counted;                           // its CPU time is counted up to here
    std::optional<std::uint64_t> working_set;  // in the last pass
    bool has_ended = false;
  };

  [[nodiscard]] MeterTime PositionAt(Instant time) const;
  Tracked* Track(const std::string& uid, const MeteredCgroup& cgroup, Instant now);
  Duration CountCpu(Tracked& tracked, const PodLife& life, const MeterPass& pass);
  void Count(Tracked& tracked, const MeteredCgroup& cgroup, const MeterPass& pass);
  void AddToBatch(const Binding& binding, const Totals& consumed);

  Settings settings_;
  MeterTime origin_;              // the meter clock at Instant()
  std::optional<Instant> taken_;  // of the last pass; a cgroup that was not in it counts from zero
  std::map<std::string, Tracked> pods_;
  CpuCounter node_counter_;
  Duration surplus_{};
  bool is_surplus_settled_ = true;  // false while some pod's CPU time may yet be counted
  std::vector<Batch> sealed_;
  Batch open_;
};

}  // namespace nodeledger
