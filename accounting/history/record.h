#pragma once

// One row of the history: what a quota or a namespace came to in some period.

#include <map>

#include "accounting/totals/totals.h"

namespace nodeledger::history {

// What the aggregator's rounds have seen, as opposed to what the agents have counted.
enum class Level : std::uint8_t {
  kWatched,  // seconds
  kRunning,  // the seconds for which pods were Running, whether or not an agent metered them
  kPeakCpu,
  kPeakMemory,
  kPeakRequestedCpu,  // this and the next only for a quota
  kPeakRequestedMemory,
  kPeakGuaranteedCpu,  // the use of the Guaranteed pods, which include the pinned ones; only for a namespace
  kCpuFull,            // the seconds for which a quota was near its own ceiling
  kMemoryFull,
  kDevicesFull,
};
inline constexpr std::size_t kLevelCount = 10;

class Levels {
 public:
  using Steps = std::array<std::int64_t, kLevelCount>;  // in seconds, millicores and MiB
  static constexpr std::int64_t kNeverSeen = -1;

  Levels() { steps_.fill(kNeverSeen); }
  explicit Levels(const Steps& steps) : steps_(steps) {}

  // Adds to a time, or raises a peak. An empty amount changes nothing.
  void Note(Level level, const std::optional<Quantity>& amount);
  Levels& operator+=(const Levels& other);

  [[nodiscard]] std::optional<Quantity> Of(Level level) const;
  [[nodiscard]] Quantity OrZero(Level level) const { return Of(level).value_or(Quantity()); }
  [[nodiscard]] const Steps& steps() const { return steps_; }

  bool operator==(const Levels&) const = default;

 private:
  void Combine(std::size_t index, Int128 steps);

  Steps steps_{};
};

struct Record {
  Totals totals;
  Levels levels;

  Record& operator+=(const Record& other);
  bool operator==(const Record&) const = default;

  // The seconds for which its pods ran, and the part of them in which an agent was measuring.
  [[nodiscard]] Quantity RunTime() const { return std::max(totals.pod_time, levels.OrZero(Level::kRunning)); }
  [[nodiscard]] Quantity MeasuredTime() const { return Remainder(totals.pod_time, totals.memory_gap); }
  [[nodiscard]] bool IsWellMeasured() const { return MeasuredTime().nanos() / 9 >= RunTime().nanos() / 10; }
};

// In this order, the rows of one namespace are adjacent. They often have the same figures, which then compress well.
struct RowKey {
  std::string ns;
  std::string life;  // see LifeOf; empty without a namespace, or if its UID was not known
  std::string id;    // an account of the totals, NoQuotaRow or RuntimeClassRow

  auto operator<=>(const RowKey&) const = default;
};

struct Row {
  RowKey key;
  Record record;
};

using Records = std::map<RowKey, Record>;

// Tells apart the namespaces that have had the same name, and may have belonged to different tenants.
inline std::string LifeOf(const std::string& namespace_uid) { return namespace_uid.substr(0, 8); }

inline constexpr std::string_view kNoQuotaPrefix = "NoQuota/";
inline constexpr std::string_view kRuntimeClassPrefix = "RuntimeClass/";

// The pods of a namespace that no quota counts. It has only totals.
inline std::string NoQuotaRow(const std::string& ns) { return std::string(kNoQuotaPrefix) + ns + "/pods"; }
// It has only levels. Its peaks are overhead: of CPU the mean over its pods, and of memory the most of any one pod.
inline std::string RuntimeClassRow(const std::string& name) { return std::string(kRuntimeClassPrefix) + name; }

// Gives the rows without a life that of their namespace, if the records know only one.
void JoinUnknownLives(Records& records);

}  // namespace nodeledger::history
