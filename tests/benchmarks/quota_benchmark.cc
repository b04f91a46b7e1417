#include <benchmark/benchmark.h>

#include "accounting/quota/quota_ledger.h"
#include "helpers/quotas.h"
#include "quotas/elastic/objects.h"
#include "quotas/resource_quota/object.h"

namespace nodeledger {
namespace {

// Half the quotas are ResourceQuotas and half a Koordinator tree, ten wide. Every pod is charged to one of each.
QuotaInputs Cluster(std::int64_t pods, std::int64_t quotas) {
  const auto name = [](std::int64_t i) { return "team-" + std::to_string(i); };
  const ResourceList plenty{{kCpu, Quantity::Units(1'000'000)}, {kMemory, Quantity::Bytes(1ULL << 50U)}};
  const ResourceList little{{kCpu, Quantity::Millis(100)}, {kMemory, Quantity::Bytes(1ULL << 27U)}};
  QuotaInputs inputs = NoQuotas();
  inputs.cluster_allocatable = plenty;
  for (std::int64_t i = 0; i < quotas / 2; ++i) {
    AddQuota(inputs, ResourceQuota{.ns = name(i), .name = "quota", .hard = plenty});
    AddQuota(inputs,
             KoordinatorQuota{{.ns = name(i), .name = name(i), .max = plenty}, i == 0 ? "" : name((i - 1) / 10)});
  }
  for (std::int64_t i = 0; i < pods; ++i) {
    inputs.pods->push_back(std::make_shared<PodCharge>(PodCharge{.ns = name(i % (quotas / 2)),
                                                                 .name = "pod-" + std::to_string(i),
                                                                 .requests = little,
                                                                 .limits = little,
                                                                 .phase = Phase::kRunning,
                                                                 .is_scheduled = true}));
  }
  return inputs;
}

void Quotas(benchmark::State& state) {
  const QuotaInputs inputs = Cluster(state.range(0), state.range(1));
  while (state.KeepRunning()) benchmark::DoNotOptimize(ComputeQuotas(inputs, {}));
}
BENCHMARK(Quotas)
    ->ArgNames({"pods", "quotas"})
    ->Args({15'000, 1'000})
    ->Args({150'000, 10'000})
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace nodeledger
