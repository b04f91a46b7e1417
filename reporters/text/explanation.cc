#include "reporters/text/explanation.h"

#include <fmt/format.h>

#include <algorithm>

#include "accounting/kubelet/pinning.h"
#include "accounting/pods/pod_alignment.h"
#include "accounting/pods/pod_cost.h"
#include "reporters/cures.h"
#include "reporters/enforcement/cap_text.h"
#include "reporters/noise/noise_view.h"
#include "reporters/text/fit_view.h"
#include "support/text.h"

namespace nodeledger {
namespace {

using Rows = std::vector<Row>;

Rows Sentences(const std::vector<std::string>& lines) {
  Rows rows;
  for (const std::string& line : lines) rows.push_back({line});
  return rows;
}

const PodEntry* EntryOf(const PodFacts& facts) {
  const auto entry = std::ranges::find_if(facts.of_node.pods, [&facts](const PodEntry& each) {
    return each.pod != nullptr && each.name == facts.pod.name;
  });
  return entry == facts.of_node.pods.end() ? nullptr : &*entry;
}

Rows PinningRows(const PodFacts& facts) {
  if (HasEnded(facts.pod.phase)) return {};
  // The managers of a node that is yet to be chosen are no doubt to speak of.
  const Pinning pinning = ExplainPinning(facts.pod, facts.pod.node.empty() ? Managers{true, true} : facts.managers);
  Rows rows = Sentences(pinning.why);
  if (!pinning.cures.empty())
    rows.push_back({Cell(fmt::format("To pin it: {}.", fmt::join(pinning.cures, "; ")), Colour::kGreen)});
  return rows;
}

Rows HoldingRows(const PodFacts& facts, const PodEntry* entry) {
  if (facts.pod.node.empty()) return Sentences({"Nothing: it is on no node yet."});
  if (HasEnded(facts.pod.phase)) return Sentences({"Nothing: it has ended."});
  if (entry == nullptr || !entry->exclusive_cpus) return Sentences({"Cannot tell: " + facts.why_holdings_are_unknown});
  Rows rows;
  for (const auto& [name, allocation] : entry->held) {
    const CpuSet unlisted = allocation.cpus & entry->unlisted_cpus;
    rows.push_back({name.empty() ? "the pod" : name,
                    DescribeAllocation(allocation, facts.of_node.snapshot().topology) +
                        (unlisted.empty() ? "" : "; podresources does not list CPU " + unlisted.ToString())});
  }
  if (!entry->claimed.held.empty()) rows.push_back({"its claims", DescribeClaimed(entry->claimed.held)});
  if (!entry->claimed.completeness)
    rows.push_back({"its claims", "cannot tell: " + entry->claimed.completeness.error()});
  return rows.empty() ? Sentences({"Nothing exclusively."}) : rows;
}

Rows AlignmentRows(const PodFacts& facts, const PodEntry* entry) {
  if (entry == nullptr || !entry->alignment || !entry->exclusive_cpus) return {};
  if (entry->alignment == Alignment::kAligned)
    return Sentences({"It is aligned: it is in no more zones than it needs."});
  if (entry->alignment == Alignment::kUnknown)
    return Sentences({"Cannot tell, because the zone of some part is unknown."});
  Rows rows = {{Cell("It is split: it is in more zones than it needs.", Colour::kYellow)}};
  for (const std::string& cure : CuresOfSplit(*entry, facts.of_node))
    rows.push_back({Cell("Cure: " + cure + '.', Colour::kGreen)});
  return rows;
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
  for (const QuotaCharges& charged : facts.of_quotas.quotas.ChargesOf(charge)) {
    std::vector<std::string> parts;
    for (const auto& [key, amount] : charged.by_key) {
      const std::optional<Quantity>& available = charged.quota->resources.at(key).available;
      if (!amount.IsZero())
        parts.push_back(fmt::format("{} {} ({} available)", key, Readable(amount, key), AmountOrDash(available, key)));
    }
    const bool is_charged = !parts.empty() && charge.IsCharged(facts.of_quotas.snapshot().wall_time);
    const char* when = charge.is_scheduled || charged.system->model->ChargesWaitingPods() ? "" : ", once it has a node";
    const char* otherwise =
        charged.quota->source->is_queue && charged.by_key.empty() ? "the pod does not show how much" : "nothing";
    rows.push_back(
        {charged.quota->source->id, is_charged ? fmt::format("{}{}", fmt::join(parts, ", "), when) : otherwise});
  }
  if (const Status quotas = facts.of_quotas.StatusOfSource("quotas"); !quotas) {
    for (const auto& [id, line] : facts.published_quotas) {
      if (!facts.of_quotas.quotas.IndexOf(id))
        rows.push_back({id, "is in its namespace, and has available " + AvailableByKey(line)});
    }
    rows.push_back({"Some are unknown: " + quotas.error()});
  }
  return rows.empty() ? Sentences({"None."}) : rows;
}

Rows UseRows(const PodFacts& facts, const PodEntry* entry) {
  if (entry == nullptr || HasEnded(facts.pod.phase) || facts.pod.node.empty()) return {};
  const Use& use = entry->measured.use;
  const PodEnforcement& enforcement = entry->enforcement;
  Rows rows =
      Sentences({fmt::format("cpu {}, memory {}", AmountOrDash(use.cpu, kCpu), AmountOrDash(use.memory, kMemory))});
  if (enforcement.cap) rows.push_back({Cell(DescribeCap(*enforcement.cap, enforcement.is_dry_run), Colour::kYellow)});
  if (!enforcement.spared.empty()) rows.push_back({"not capped: " + enforcement.spared});
  return rows;
}

Rows FindingRows(const PodFacts& facts) {
  std::set<Finding> findings(facts.of_node.findings.begin(), facts.of_node.findings.end());
  findings.insert(facts.of_quotas.findings.begin(), facts.of_quotas.findings.end());
  Rows rows;
  for (const Finding& finding : findings) {
    if (finding.subject != facts.pod.name.Subject() || finding.code == "unlisted-cpus" || finding.code == "split-pod")
      continue;
    rows.push_back({Cell(finding.code, Colour::kYellow), finding.message});
    if (const std::string_view cure = CureOf(finding.code); !cure.empty())
      rows.push_back({"", Cell(fmt::format("Cure: {}.", cure), Colour::kGreen)});
  }
  return rows;
}

}  // namespace

std::string ExplainPod(const PodFacts& facts, const TextStyle& style) {
  const Pod& pod = facts.pod;
  const PodEntry* entry = EntryOf(facts);
  std::string text = style.Paint(fmt::format("{} is {}{}", pod.name.Subject(), ToString(pod.phase),
                                             pod.node.empty() ? "" : " on " + pod.node),
                                 Colour::kBold) +
                     '\n';
  const auto section = [&](const char* title, const Rows& rows, const std::string& more = "") {
    if (rows.empty() && more.empty()) return;
    text += '\n' + style.Paint(title, Colour::kBold) + '\n' + RenderTable(rows, style, "  ");
    for (const std::string_view line : Split(more, '\n')) text.append("  ").append(line).append("\n");
  };
  section("Refused", facts.refusal.empty() ? Rows() : Sentences({facts.refusal}));
  section("Waits for a node",
          facts.scheduler_message.empty() ? Rows() : Sentences({"The scheduler says: " + facts.scheduler_message}),
          facts.fit);
  section("Pinning", PinningRows(facts));
  section("Holds", HoldingRows(facts, entry));
  section("Alignment", AlignmentRows(facts, entry));
  if (entry != nullptr) section("Noise", {}, RenderNoise(*entry, facts.of_node, style));
  section(HasEnded(pod.phase) ? "Was charged" : "Is charged", ChargeRows(pod));
  section("To quotas", QuotaRows(facts));
  section(facts.is_measured_here ? "Uses" : "Uses, as last reported", UseRows(facts, entry));
  section("Findings", FindingRows(facts));
  return text;
}

}  // namespace nodeledger
