#include "reporters/text/explanation.h"

#include <fmt/format.h>

#include "accounting/kubelet/admission/fit.h"
#include "accounting/kubelet/pinning.h"
#include "accounting/pods/pod_cost.h"
#include "reporters/enforcement/cap_text.h"
#include "reporters/text/fit_view.h"

namespace nodeledger {
namespace {

using Rows = std::vector<Row>;

Rows Sentences(const std::vector<std::string>& lines) {
  Rows rows;
  for (const std::string& line : lines) rows.push_back({line});
  return rows;
}

Rows PinningRows(const PodFacts& facts) {
  const Pinning pinning = ExplainPinning(facts.pod, facts.managers);
  Rows rows = Sentences(pinning.why);
  if (!pinning.cures.empty())
    rows.push_back({Cell(fmt::format("To pin it: {}.", fmt::join(pinning.cures, "; ")), Colour::kGreen)});
  return rows;
}

Rows HoldingRows(const PodFacts& facts) {
  if (facts.pod.node.empty()) return Sentences({"Nothing: it is on no node yet."});
  if (facts.entry == nullptr || !facts.entry->exclusive_cpus)
    return Sentences({"Only its node's kubelet can tell. Run this there, or on a capture from there."});
  Rows rows;
  for (const auto& [name, allocation] : facts.entry->held) {
    const bool is_unlisted = allocation.cpus.Intersects(facts.entry->unlisted_cpus);
    rows.push_back({name.empty() ? "the pod" : name,
                    DescribeAllocation(allocation, facts.ledger) +
                        (is_unlisted ? "; podresources does not list CPU " +
                                           (allocation.cpus & facts.entry->unlisted_cpus).ToString()
                                     : "")});
  }
  return rows.empty() ? Sentences({"Nothing exclusively."}) : rows;
}

Rows ChargeRows(const Pod& pod) {
  const Resources total = EffectiveResources(pod);
  ResourceList names = total.requests;
  names.RaiseTo(total.limits);
  if (names.empty()) return Sentences({"Nothing: it has no requests or limits."});
  Rows rows = {{"request / limit"}};
  for (const auto& [name, amount] : names) rows[0].emplace_back(name);
  const auto add = [&](const std::string& label, const Resources& part) {
    Row& row = rows.emplace_back(Row{label});
    for (const auto& [name, amount] : names)
      row.emplace_back(AmountOrDash(part.requests.Find(name), name) + " / " +
                       AmountOrDash(part.limits.Find(name), name));
  };
  for (const Container& container : pod.containers) {
    if (container.role == Container::Role::kInit) continue;
    add((container.role == Container::Role::kApp ? "container " : "sidecar ") + container.name,
        {ChargedRequests(pod, container), ChargedLimits(pod, container)});
  }
  const Resources peak{InitPeak(pod, [](const Container& c) { return c.spec.requests; }),
                       InitPeak(pod, [](const Container& c) { return c.spec.limits; })};
  if (peak != Resources()) add("init peak, if larger", peak);
  if (pod.pod_level != Resources()) add("pod level, instead", pod.pod_level);
  if (!pod.overhead.empty()) add("overhead", {pod.overhead, pod.overhead});
  add("total", total);
  return rows;
}

Rows QuotaRows(const PodFacts& facts) {
  Rows rows;
  const PodCharge charge = ChargeOf(facts.pod);
  for (const QuotaCharges& charged : facts.ledger.quotas.ChargesOf(charge)) {
    std::vector<std::string> parts;
    for (const auto& [key, amount] : charged.by_key) {
      const std::optional<Quantity>& available = charged.quota->resources.at(key).available;
      if (!amount.IsZero())
        parts.push_back(fmt::format("{} {} ({} available)", key, Readable(amount, key), AmountOrDash(available, key)));
    }
    const bool is_charged = !parts.empty() && charge.IsCharged(facts.ledger.snapshot().wall_time);
    rows.push_back({charged.quota->source->id, is_charged ? fmt::format("{}", fmt::join(parts, ", ")) : "nothing"});
  }
  if (const Status quotas = facts.ledger.StatusOfSource("quotas"); !quotas)
    rows.push_back({"Some are unknown: " + quotas.error()});
  return rows.empty() ? Sentences({"None."}) : rows;
}

Rows UseRows(const PodFacts& facts) {
  Rows rows = Sentences(
      {fmt::format("cpu {}, memory {}", AmountOrDash(facts.use.cpu, kCpu), AmountOrDash(facts.use.memory, kMemory))});
  if (const std::optional<Cap>& cap = facts.enforcement.cap)
    rows.push_back({Cell(DescribeCap(*cap, facts.enforcement.is_dry_run), Colour::kYellow)});
  if (!facts.enforcement.spared.empty()) rows.push_back({"not capped: " + facts.enforcement.spared});
  return rows;
}

}  // namespace

std::string ExplainPod(const PodFacts& facts, const TextStyle& style) {
  const Pod& pod = facts.pod;
  std::string text = style.Paint(fmt::format("{} is {}{}", pod.name.Subject(), ToString(pod.phase),
                                             pod.node.empty() ? "" : " on " + pod.node),
                                 Colour::kBold) +
                     '\n';
  const auto section = [&](const char* title, const Rows& rows) {
    if (!rows.empty()) text += '\n' + style.Paint(title, Colour::kBold) + '\n' + RenderTable(rows, style, "  ");
  };
  if (!pod.refusal.empty()) {
    section("Refused", Sentences({facts.entry == nullptr
                                      ? "The kubelet refused it with " + pod.refusal + "; its Events may say why."
                                      : DescribeRefusal(facts.ledger, pod)}));
  }
  section("Pinning", PinningRows(facts));
  section("Holds", HoldingRows(facts));
  section("Is charged", ChargeRows(pod));
  section("To quotas", QuotaRows(facts));
  section(facts.entry == nullptr ? "Uses, as last reported" : "Uses", UseRows(facts));
  Rows findings;
  for (const Finding& finding : facts.ledger.findings) {
    if (finding.subject == pod.name.Subject() && finding.code != "unlisted-cpus")
      findings.push_back({Cell(finding.code, Colour::kYellow), finding.message});
  }
  section("Findings", findings);
  return text;
}

}  // namespace nodeledger
