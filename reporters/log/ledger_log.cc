#include "reporters/log/ledger_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "support/log.h"

namespace nodeledger {
namespace {

std::string Describe(const PodAllocation& held) {
  std::vector<std::string> parts;
  if (const CpuSet cpus = CpusOf(held); !cpus.empty()) parts.push_back("CPU " + cpus.ToString());
  std::map<std::pair<ZoneSet, std::string>, Quantity> memory;
  for (const MemoryBlock& block : MemoryOf(held)) memory[{block.zones, block.type}] += Quantity::Bytes(block.bytes);
  for (const auto& [where, amount] : memory) {
    parts.push_back(fmt::format("{} of {} in zone {}", amount.ToString(), where.second, where.first.ToString()));
  }
  std::map<std::string, int> devices;
  for (const auto& [device, zones] : DevicesOf(held)) ++devices[device.resource];
  for (const auto& [resource, count] : devices) parts.push_back(fmt::format("{} of {}", count, resource));
  return fmt::format("{}", fmt::join(parts, ", "));
}

bool IsMeasuring(const SourceStatus& source) {
  return source.name == "cgroups" || source.name == "bpf" || source.name == "kubeletStats" || source.name == "dra";
}

void Report(const SourceStatus& source, const ZoneLedger& ledger, std::map<std::string, SourceLog>& logs) {
  // These sources fail whenever the kubelet is down. That outage is logged once, for the source podresources.
  const bool needs_kubelet =
      source.name.starts_with("kubelet") || source.name.ends_with("Checkpoint") || source.name == "bpf";
  if (source.status.Is(Failure::Kind::kNotRequested) || (needs_kubelet && !ledger.managers)) return;
  const std::string name(source.name);
  logs.try_emplace(name, name).first->second.Report(source.status, std::chrono::steady_clock::now());
}

std::vector<const Holding*> HoldingSomething(const ZoneLedger* ledger) {
  std::vector<const Holding*> holdings;
  if (ledger == nullptr) return holdings;
  for (const Holding& holding : ledger->holdings.pods) {
    if (!holding.held.empty()) holdings.push_back(&holding);
  }
  return holdings;
}

void ReportHoldings(std::span<const Holding* const> was, std::span<const Holding* const> is) {
  // Skip the common prefix and suffix: most scans change at most one holding, and keep the order of the rest.
  const auto same = [](const Holding& a, const Holding& b) {
    return a.holder.uid == b.holder.uid && (a.holder.name == nullptr) == (b.holder.name == nullptr) && a.held == b.held;
  };
  while (!was.empty() && !is.empty() && same(*was.front(), *is.front())) was = was.subspan(1), is = is.subspan(1);
  while (!was.empty() && !is.empty() && same(*was.back(), *is.back()))
    was = was.first(was.size() - 1), is = is.first(is.size() - 1);

  std::map<std::string, const PodAllocation*> gone;
  for (const Holding* pod : was) gone.emplace(pod->holder.Subject(), &pod->held);
  for (const Holding* pod : is) {
    const auto earlier = gone.extract(pod->holder.Subject());
    if (!earlier || (*earlier.mapped() != pod->held && Describe(*earlier.mapped()) != Describe(pod->held)))
      Log(LogLevel::kInfo, pod->holder.Subject() + " holds " + Describe(pod->held));
  }
  for (const auto& [subject, held] : gone) Log(LogLevel::kInfo, subject + " no longer holds " + Describe(*held));
}

}  // namespace

void LedgerLog::ReportScanned(std::shared_ptr<const ZoneLedger> ledger, bool current) {
  for (const SourceStatus& source : ledger->sources) {
    const bool is_loading = !current && (source.name == "pods" || source.name == "node");
    if (!is_loading && !(measures_ && IsMeasuring(source))) Report(source, *ledger, scanned_sources_);
  }
  // Without the kubelet's answer and current API objects, holdings and findings would wrongly seem to have gone.
  if (!ledger->managers || !current) return;
  ReportHoldings(HoldingSomething(logged_.get()), HoldingSomething(ledger.get()));
  scanned_findings_.Report(ledger->findings);
  logged_ = std::move(ledger);
}

void LedgerLog::ReportRecoveries() {
  for (auto& [source, log] : scanned_sources_) log.ReportRecovery(std::chrono::steady_clock::now());
}

// Many kernels lack one counter or another, so that is no warning, and is said once.
void LedgerLog::ReportUnknownFigures(const KernelFigures& kernel) {
  const auto report = [this](const std::string& figure, const Status& status) {
    if (!status && !status.Is(Failure::Kind::kNotRequested) && unknown_figures_.insert(figure).second)
      Log(LogLevel::kInfo, figure + " is unknown: " + status.error());
  };
  report("the time that others take on exclusive CPUs", kernel.shares.status());
  report("the wait for exclusive CPUs", kernel.waits.status());
  report("the rate of interrupts on exclusive CPUs", kernel.interrupts.status());
  for (const auto& [key, bytes] : kernel.free_memory) {
    if (!bytes) report("really free " + key.second, bytes.status());
  }
}

void LedgerLog::ReportMeasured(const Ledger& ledger) {
  for (const SourceStatus& source : ledger.sources) {
    if (IsMeasuring(source)) Report(source, *ledger.scan, measured_sources_);
  }
  if (const KernelFigures* kernel = ledger.measurements->kernel.get()) ReportUnknownFigures(*kernel);
  if (!ledger.scan->managers) return;
  Findings added;
  std::ranges::set_difference(ledger.findings, ledger.scan->findings, std::back_inserter(added));
  measured_findings_.Report(added);
}

}  // namespace nodeledger
