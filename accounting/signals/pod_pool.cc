#include "accounting/signals/pod_pool.h"

namespace nodeledger {
namespace {

// Returns what the pool has under `key`, which becomes `value` if there is nothing.
template <typename Value>
Value& Pooled(std::unordered_map<std::string, Value>& pool, const std::string& key, const Value& value) {
  constexpr std::size_t kMostPooled = 30'000;
  if (pool.size() >= kMostPooled) pool.clear();
  return pool.try_emplace(key, value).first->second;
}

}  // namespace

void PodPool::Share(ClusterPod& pod) {
  PodCharge& charge = pod.charge;
  for (SharedText* text : {&pod.node, &charge.ns}) *text = Pooled(texts_, **text, *text);
  for (PackedResources* amounts : {&charge.requests, &charge.limits}) {
    // As text, because equal amounts can differ in their format.
    std::string key;
    for (const auto& [name, amount] : amounts->Unpack())
      key.append(name).append("=").append(amount.ToString()).append(std::to_string(static_cast<int>(amount.format())));
    const PackedResources& pooled = Pooled(amounts_, key, *amounts);
    if (pooled == *amounts) *amounts = pooled;
  }
  if (!charge.rare_if_any) return;
  std::string key = charge.rare().priority_class + ' ' + charge.rare().runtime_class;
  for (const auto& [name, value] : charge.rare().labels) key.append(" ").append(value);
  std::shared_ptr<const PodCharge::Rare>& pooled = Pooled(rares_, key, charge.rare_if_any);
  if (*pooled != charge.rare()) pooled = charge.rare_if_any;
  charge.rare_if_any = pooled;
}

}  // namespace nodeledger
