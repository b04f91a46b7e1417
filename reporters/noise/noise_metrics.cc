#include "reporters/noise/noise_metrics.h"

namespace nodeledger {
namespace {

// Rarer sources would add many series that come and go.
constexpr double kLeastInterruptRateServed = 1;

void AddInterrupts(const InterruptRates& rates, const Labels& labels, Exposition& out) {
  std::optional<double> of_devices = 0;
  for (const auto& [source, per_second] : rates) {
    if (source.IsHostDevice()) of_devices = Sum(of_devices, per_second);
    if (per_second < kLeastInterruptRateServed) continue;
    out.Add("exclusive_cpu_interrupts_hertz", "Interrupts a second from one source, if at least one.",
            With(With(labels, "irq", source.id), "name", source.name), per_second);
  }
  out.Add("exclusive_cpu_device_interrupts_hertz", "Interrupts a second from all the host's devices.", labels,
          of_devices);
}

void AddOneCpu(const CpuNoise& cpu, bool is_noisy, Exposition& out) {
  const Labels labels = With({}, "cpu", std::to_string(cpu.cpu));
  if (cpu.shares != nullptr || is_noisy)
    out.Add("exclusive_cpu_noisy", "1 if a finding about noise covers the CPU.", labels, is_noisy);
  out.Add("exclusive_cpu_foreign_ratio", "The share of its time that tasks other than its owner's took.", labels,
          cpu.foreign);
  if (cpu.shares != nullptr) {
    out.Add("exclusive_cpu_irq_ratio", "The share of its time spent on interrupts.", labels, cpu.shares->irq);
    out.Add("exclusive_cpu_softirq_ratio", "The share of its time spent on softirqs.", labels, cpu.shares->softirq);
    out.Add("exclusive_cpu_steal_ratio", "The share of its time that the hypervisor took.", labels, cpu.shares->steal);
  }
  out.Add("exclusive_cpu_run_queue_wait_ratio", "Seconds that tasks waited for it, each second.", labels, cpu.waiting);
  if (cpu.interrupts != nullptr) AddInterrupts(*cpu.interrupts, labels, out);
}

template <typename Rates>
void AddCounterState(const char* name, const Result<CpuRates<Rates>>& rates, Instant now, Exposition& out) {
  if (!rates.IsRequested()) return;
  const Labels labels = With({}, "file", name);
  out.Add("kernel_file_up", "1 if the kernel's file could be read.", labels, rates.ok());
  if (rates) out.Add("kernel_file_age_seconds", "The time since it was read.", labels, now - rates->window.end);
}

}  // namespace

void AddCpuNoise(const Ledger& ledger, Instant now, Exposition& out) {
  const KernelFigures* kernel = ledger.measurements->kernel.get();
  if (kernel == nullptr) return;
  AddCounterState("stat", kernel->shares, now, out);
  AddCounterState("schedstat", kernel->waits, now, out);
  AddCounterState("interrupts", kernel->interrupts, now, out);
  // The kubelet can show a CPU for two pods while the first one ends.
  CpuSet served;
  for (const PodEntry& pod : ledger.pods) {
    for (const PinnedNoise& pinned : pod.pinned) {
      for (const CpuNoise& cpu : pinned.each) {
        if (!served.Contains(cpu.cpu)) AddOneCpu(cpu, pod.noisy_cpus.Contains(cpu.cpu), out);
      }
      served |= pinned.cpus;
    }
  }
}

void AddPodNoise(const PodEntry& pod, const std::optional<CpuLayout>& layout, const Labels& labels, Exposition& out) {
  if (pod.pinned.empty()) return;
  std::optional<double> foreign = 0;
  CpuSet siblings;
  CpuSet cache_sharers;
  std::optional<std::size_t> extra_caches = 0;
  for (const PinnedNoise& pinned : pod.pinned) {
    foreign = Sum(foreign, pinned.foreign ? std::optional(*pinned.foreign) : std::nullopt);
    const CpuNeighbours neighbours = layout ? layout->NeighboursOf(pinned.cpus, pod.OwnedCpus()) : CpuNeighbours();
    siblings |= neighbours.siblings;
    cache_sharers |= neighbours.cache_sharers;
    extra_caches = Sum(extra_caches, neighbours.caches ? std::optional(neighbours.ExtraCaches()) : std::nullopt);
  }
  out.Add("pod_foreign_cpu_cores", "The time that other tasks took on the pod's exclusive CPUs.", labels, foreign);
  if (layout)
    out.Add("pod_foreign_sibling_cpus", "Threads of the pod's cores that are not the pod's.", labels, siblings.size());
  if (!extra_caches) return;
  out.Add("pod_cache_sharing_cpus", "Others' CPUs in the pod's level 3 caches, where a zone has several.", labels,
          cache_sharers.size());
  out.Add("pod_extra_caches", "Level 3 caches that the pod's containers span without need.", labels, extra_caches);
}

}  // namespace nodeledger
