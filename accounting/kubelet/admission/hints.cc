#include "accounting/kubelet/admission/hints.h"

#include <algorithm>
#include <set>

namespace nodeledger {
namespace {

// The kubelet tries every combination of hints. Many give the same result, so we keep only the distinct results.
struct Combination {
  ZoneSet zones;
  bool is_preferred = true;  // all its hints are preferred, and those that name zones name the same zones
  bool names_zones = false;

  auto operator<=>(const Combination&) const = default;
};

std::set<Combination> Combine(const std::set<Combination>& so_far, const std::vector<Hint>& hints) {
  std::set<Combination> next;
  for (const Combination& start : so_far) {
    for (const Hint& hint : hints) {
      const bool agrees = !hint.zones || !start.names_zones || *hint.zones == start.zones;
      Combination both{hint.zones ? start.zones & *hint.zones : start.zones,
                       start.is_preferred && hint.is_preferred && agrees, start.names_zones || hint.zones};
      if (!both.zones.empty()) next.insert(std::move(both));
    }
  }
  return next;
}

// As many zones as the most demanding resource needs.
std::size_t ZonesNeeded(const std::vector<HintList>& lists) {
  std::size_t needed = 0;
  for (const HintList& list : lists) {
    std::optional<std::size_t> fewest;
    for (const Hint& hint : list.hints) {
      if (hint.zones) fewest = std::min(fewest.value_or(hint.zones->size()), hint.zones->size());
    }
    needed = std::max(needed, fewest.value_or(0));
  }
  return needed;
}

// A preferred combination always wins. Among the others, the best has exactly `needed` zones. Next come those with
// fewer zones (the most first), and then those with more (the fewest first).
bool IsBetter(const Combination& a, const Combination& b, std::size_t needed) {
  if (a.is_preferred != b.is_preferred) return a.is_preferred;
  if (a.is_preferred || a.zones.size() == b.zones.size() || std::max(a.zones.size(), b.zones.size()) > needed)
    return IsNarrower(a.zones, b.zones);
  return a.zones.size() > b.zones.size();
}

}  // namespace

bool IsNarrower(const ZoneSet& a, const ZoneSet& b) {
  if (a.size() != b.size()) return a.size() < b.size();
  return a != b && std::ranges::max(a - b) < std::ranges::max(b - a);
}

std::vector<ZoneSet> SubsetsOf(const ZoneSet& zones) {
  std::vector<ZoneSet> subsets;
  for (const int zone : zones) {
    const std::size_t without = subsets.size();
    subsets.push_back({zone});
    for (std::size_t i = 0; i < without; ++i) subsets.push_back(subsets[i] | ZoneSet{zone});
  }
  std::ranges::sort(subsets, IsNarrower);
  return subsets;
}

std::optional<Hint> MergeHints(const std::string& policy, const ZoneSet& all_zones, std::vector<HintList> lists) {
  if (policy == "none") return Hint();
  const bool needs_one_zone = policy == "single-numa-node";
  std::set<Combination> combinations = {{all_zones}};
  for (HintList& list : lists) {
    if (list.hints.empty()) list.hints.emplace_back();
    if (needs_one_zone)
      std::erase_if(list.hints,
                    [](const Hint& hint) { return !hint.is_preferred || (hint.zones && hint.zones->size() != 1); });
    combinations = Combine(combinations, list.hints);
  }
  const std::size_t needed = ZonesNeeded(lists);
  const auto best =
      std::ranges::min_element(combinations, [needed](const auto& a, const auto& b) { return IsBetter(a, b, needed); });
  Hint merged = best == combinations.end() ? Hint{all_zones} : Hint{best->zones, best->is_preferred};
  if (!merged.is_preferred && policy != "best-effort") return std::nullopt;
  if (needs_one_zone && merged.zones == all_zones) merged.zones.reset();
  return merged;
}

}  // namespace nodeledger
