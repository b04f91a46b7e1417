#pragma once

#include <map>
#include <string>
#include <vector>

#include "accounting/finding.h"
#include "accounting/usage/usage.h"
#include "base/time.h"
#include "reporters/metrics/ratio_histogram.h"
#include "reporters/publishing/write_status.h"
#include "support/packed_text.h"

namespace nodeledger {

using Labels = std::vector<std::pair<const char*, std::string>>;

// Adds a label. Its value passes through Printable.
Labels With(Labels labels, const char* name, const std::string& value);

// Gathers samples into Prometheus' text format. An unknown or unlimited value gives no sample.
class Exposition {
 public:
  // In base units: CPUs, bytes, seconds.
  struct Value {
    Value(double plain) : number(plain) {}
    Value(std::uint64_t count) : number(static_cast<double>(count)) {}
    Value(bool yes) : number(yes ? 1 : 0) {}
    Value(Duration time) : number(Seconds(time)) {}
    Value(WallTime time) : number(static_cast<double>(time.time_since_epoch().count())) {}
    Value(Quantity amount) : number(static_cast<double>(static_cast<long double>(amount.nanos()) / 1e9L)) {}
    Value(const Limit& limit) : Value(limit.amount()) {}
    template <typename T>
    Value(const std::optional<T>& maybe) : number(maybe ? Value(*maybe).number : std::nullopt) {}

    std::optional<double> number;
  };

  Exposition();
  Exposition(const Exposition&) = delete;
  Exposition& operator=(const Exposition&) = delete;
  ~Exposition();

  // Prefixes `name` with nodeledger_. A name that ends in _total makes a counter, and any other name a gauge.
  void Add(const std::string& name, const std::string& help, const Labels& labels, Value value);

  // Adds a sample to each of two families, <prefix>_cpu_cores and <prefix>_memory_bytes.
  void Add(const std::string& prefix, const std::string& what, const Labels& labels, const Use& use);

  // These use `name` as it is, for metrics that imitate another exporter's.
  void AddUnprefixed(const std::string& name, const std::string& help, const Labels& labels, Value value);
  void AddUnprefixed(const std::string& name, const std::string& help, const Labels& labels,
                     const RatioHistogram& histogram);

  PackedText Render() &&;

 private:
  struct Family;

  Family& FamilyOf(const std::string& name, const std::string& help, bool is_histogram);

  std::map<std::string, std::unique_ptr<Family>> families_;
};

// Adds <prefix>_writes_total, <prefix>_failures_total and <prefix>_last_write_timestamp_seconds.
void AddWrites(const std::string& prefix, const std::string& what, const WriteStatus& status, Exposition& out);

using FindingCounts = std::map<std::pair<Severity, std::string>, std::uint64_t>;  // by severity and code
FindingCounts CountFindings(const Findings& findings);
void AddFindings(const std::string& name, const FindingCounts& counts, Exposition& out);

}  // namespace nodeledger
