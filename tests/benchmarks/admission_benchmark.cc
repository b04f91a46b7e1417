#include <benchmark/benchmark.h>

#include "helpers/admission.h"

namespace nodeledger {
namespace {

// Counts the replicas of a pod on an empty node, as `fit` does. Each zone has 8 CPUs and 8Gi.
void Replicate(benchmark::State& state, const KubeletConfig& config, int zones, const char* cpus, const char* memory) {
  AdmissionState node = LargeNode(config, zones);
  node.managers->active.memory = memory != nullptr;
  const Pod pod = GuaranteedPod({Asking(cpus, memory == nullptr ? "1Gi" : memory)});
  Replicas replicas;
  while (state.KeepRunning()) replicas = AdmitReplicas(node, pod, Audience::Operator());
  state.SetLabel(fmt::format("{} replicas, then {}", replicas.count, Outcome(replicas.next)));
}

const KubeletConfig kClosest{.topology_policy = "restricted", .prefer_closest_numa_nodes = true};
const KubeletConfig kDistributed{.distribute_cpus_across_numa = true};
const KubeletConfig kByCache{.prefer_align_cpus_by_uncorecache = true};

BENCHMARK_CAPTURE(Replicate, none_64, {}, 64, "5", "1Gi")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(Replicate, single_64, {"single-numa-node"}, 64, "4", "1Gi")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(Replicate, restricted_64, {"restricted"}, 64, "20", "20Gi")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(Replicate, best_effort_64, {"best-effort"}, 64, "5", nullptr)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(Replicate, best_effort_16, {"best-effort"}, 16, "9", "1Gi")->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(Replicate, closest_24, kClosest, 24, "60", nullptr)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(Replicate, closest_64, kClosest, 64, "20", nullptr)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(Replicate, distributed_64, kDistributed, 64, "19", nullptr)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(Replicate, by_cache_64, kByCache, 64, "5", nullptr)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace nodeledger
