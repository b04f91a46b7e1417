#include "reporters/ledger_log.h"

#include <fmt/format.h>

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

}  // namespace

std::string Describe(const Finding& finding) {
  return fmt::format("{} {} {}: {}", ToString(finding.severity), finding.code, finding.subject, finding.message);
}

void LedgerLog::ReportHoldings(const Ledger& ledger) {
  std::map<std::string, PodAllocation> before = std::exchange(holdings_, {});
  for (const PodEntry& pod : ledger.pods) {
    if (!pod.held.empty()) holdings_.emplace(pod.Subject(), pod.held);
  }
  for (const auto& [subject, held] : holdings_) {
    const auto earlier = before.extract(subject);
    if (!earlier || (earlier.mapped() != held && Describe(earlier.mapped()) != Describe(held)))
      Log(LogLevel::kInfo, subject + " holds " + Describe(held));
  }
  for (const auto& [subject, held] : before) Log(LogLevel::kInfo, subject + " no longer holds " + Describe(held));
}

void LedgerLog::Report(const Ledger& ledger, const std::set<std::string>& still_loading) {
  for (const SourceStatus& source : ledger.sources) {
    if (!still_loading.contains(source.name))
      sources_.try_emplace(source.name, source.name).first->second.Report(source.error);
  }
  // Holdings and findings that cannot be judged now have not gone.
  if (!ledger.managers || !still_loading.empty()) return;
  ReportHoldings(ledger);
  const std::set<std::string> before = std::exchange(findings_, {});
  for (const Finding& finding : ledger.findings) {
    const std::string key = finding.code + ' ' + finding.subject;  // the message can have measurements in it
    findings_.insert(key);
    if (!before.contains(key)) Log(LogLevel::kWarning, key + ": " + finding.message);
  }
}

}  // namespace nodeledger
