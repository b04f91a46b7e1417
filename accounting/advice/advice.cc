#include "accounting/advice/advice.h"

#include <algorithm>
#include <set>

#include "accounting/advice/rules.h"
#include "accounting/quota/exemption.h"
#include "accounting/quota/resource_keys.h"
#include "accounting/totals/book.h"

namespace nodeledger::advice {
namespace {

using LivePods = std::vector<const LivePod*>;

// For the order of savings, this much memory weighs as one CPU.
constexpr Int128 kBytesPerCpu = 4LL << 30U;

std::pair<Int128, bool> RankOf(const Advice& advice) {
  const Int128 nanos = advice.saving.value_or(Quantity()).nanos();
  return {advice.resource == kMemory ? nanos / kBytesPerCpu : nanos, advice.code != "loose-ceiling"};
}

class Adviser {
 public:
  explicit Adviser(const Inputs& inputs)
      : inputs_(inputs), exemptions_(inputs.quotas, inputs.cluster), of_quotas_(inputs.quotas.entries.size()) {
    for (const QuotaEntry& quota : inputs.quotas.entries) parents_.insert(quota.parent);
    std::vector<std::size_t> quotas;
    for (const LivePod& pod : inputs.pods) {
      LivePods& of_namespace = of_namespaces_[*pod.charge->ns];
      inputs.quotas.QuotasOf(*pod.charge, quotas);
      if (exemptions_.CoverPod(*pod.charge->ns, quotas)) continue;
      of_namespace.push_back(&pod);
      for (const std::size_t quota : quotas) of_quotas_[quota].push_back(&pod);
    }
  }

  Advised Run() && {
    // Children before their parents, so that advice names the quota nearest to the pods.
    for (const LedgerSystem& system : inputs_.quotas.systems) {
      const std::vector<std::size_t> order = TopDownOrder(system.model->quotas());
      std::for_each(order.rbegin(), order.rend(), [&](std::size_t quota) { JudgeQuota(system.entries[quota]); });
    }
    for (const auto& [name, pods] : of_namespaces_) JudgeNamespace(name, pods);
    for (const auto& [name, declared] : inputs_.declared_overheads) JudgeRuntimeClass(name, declared);
    std::ranges::stable_sort(result_.advice, std::greater(), RankOf);
    return std::move(result_);
  }

 private:
  // Null if the history cannot carry any advice.
  const history::Record* RecordOf(const std::string& id) {
    const auto found = inputs_.records.find(id);
    const Quantity watched =
        found == inputs_.records.end() ? Quantity() : found->second.levels.OrZero(history::Level::kWatched);
    const Duration length(std::min<Int128>(watched.nanos(), INT64_MAX));
    result_.longest_history = std::max(result_.longest_history, length);
    if (length == Duration() || length < inputs_.least_history) {
      result_.too_new.push_back(id);
      return nullptr;
    }
    const history::Record& record = found->second;
    const bool has_totals = !id.starts_with(history::kRuntimeClassPrefix);
    if (has_totals && !record.IsWellMeasured()) {
      result_.poorly_measured.push_back(id);
      return nullptr;
    }
    ++result_.judged;
    return &record;
  }

  bool Add(std::optional<Advice> advice) {
    if (!advice) return false;
    result_.advice.push_back(*std::move(advice));
    return true;
  }

  // Several quotas and a namespace can have the same pods, whose waste is told once. True if there is any.
  bool JudgeRequests(const Subject& subject, const char* resource) {
    std::optional<Advice> advice = AdviseOnRequests(subject, resource);
    if (!advice) return false;
    std::set<const LivePod*>& blamed = blamed_[resource];
    Quantity lead;
    for (const LivePod* pod : subject.pods)
      AddUnlessOutOfRange(lead, pod->charge->requests.OrZero(resource) * (blamed.contains(pod) ? -1 : 1));
    if (lead <= Quantity()) return true;
    blamed.insert(subject.pods.begin(), subject.pods.end());
    return Add(std::move(advice));
  }

  void JudgeQuota(std::size_t index) {
    const QuotaEntry& quota = inputs_.quotas.entries[index];
    const Quota& source = *quota.source;
    if (!inputs_.ns.empty() && source.ns != inputs_.ns) return;
    const history::Record* record = RecordOf(source.id);
    if (record == nullptr) return;
    const Subject subject{source.id, *record, &quota, std::move(of_quotas_[index])};
    const bool is_exempt = exemptions_.CoverQuota(index);
    result_.exempt += is_exempt ? 1 : 0;
    std::set<std::string_view> wasted;
    for (const char* resource : {kCpu, kMemory}) {
      if (is_exempt) continue;
      if (CeilingOf(quota, resource) && JudgeRequests(subject, resource)) wasted.insert(resource);
      // A parent must still cover the guarantees of its children.
      if (!parents_.contains(&source)) Add(AdviseOnGuarantee(subject, resource));
    }
    for (const auto& [key, figures] : quota.resources) {
      // A quota that is full of unused requests needs no more room.
      if (source.is_implied || wasted.contains(ResourceOfKey(quota, key))) continue;
      if (!Add(AdviseOnFullKey(subject, key)) && !is_exempt) Add(AdviseOnLooseKey(subject, key));
    }
  }

  void JudgeNamespace(const std::string& name, const LivePods& pods) {
    if (!inputs_.ns.empty() && name != inputs_.ns) return;
    const history::Record* record = RecordOf(NamespaceAccount(name));
    if (record == nullptr) return;
    result_.exempt += pods.empty() ? 1 : 0;
    const Subject subject{NamespaceAccount(name), *record, nullptr, pods};
    for (const char* resource : {kCpu, kMemory}) JudgeRequests(subject, resource);
    Add(AdviseOnPinnedCpus(subject));
  }

  void JudgeRuntimeClass(const std::string& name, const ResourceList& declared) {
    const std::string id = history::RuntimeClassRow(name);
    // Many clusters have classes that no pod uses.
    const history::Record* record = inputs_.records.contains(id) ? RecordOf(id) : nullptr;
    if (record == nullptr) return;
    for (const char* resource : {kCpu, kMemory})
      Add(AdviseOnOverhead({id, *record}, resource, declared.OrZero(resource)));
  }

  const Inputs& inputs_;
  const Exemptions exemptions_;
  std::vector<LivePods> of_quotas_;
  std::set<const Quota*> parents_;
  std::map<std::string, LivePods> of_namespaces_;
  std::map<std::string_view, std::set<const LivePod*>> blamed_;
  Advised result_;
};

}  // namespace

Advised Advise(const Inputs& inputs) { return Adviser(inputs).Run(); }

}  // namespace nodeledger::advice
