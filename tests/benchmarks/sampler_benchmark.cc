// What the BPF sampler takes from a busy workload. Needs root.

#include <benchmark/benchmark.h>
#include <sched.h>

#include <algorithm>

#include "accounting/usage/cpu_split.h"
#include "collectors/usage/cpu_sampler.h"

namespace nodeledger {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

// The time that a spinning thread loses in one second. Longer gaps are other processes, and shorter ones are its own.
Duration InterruptedTime() {
  Duration lost{};
  const Instant start = steady_clock::now();
  for (Instant last = start; last - start < 1s;) {
    const Instant now = steady_clock::now();
    if (now - last > 500ns && now - last < 200us) lost += now - last;
    last = now;
  }
  return lost;
}

double MedianPercent(std::vector<Duration> losses) {
  std::ranges::sort(losses);
  return std::chrono::duration<double>(losses[losses.size() / 2]).count() * 100;
}

// Seconds with and without it take turns.
void SamplerOnABusyCpu(benchmark::State& state) {
  const int cpu = sched_getcpu();
  cpu_set_t before;
  cpu_set_t only{};
  CPU_SET(cpu, &only);
  sched_getaffinity(0, sizeof before, &before);
  Result<std::unique_ptr<CpuSampler>> sampler = Attempt([] { return std::make_unique<CpuSampler>(ZoneSet{0, 1}); });
  if (!sampler) return state.SkipWithError(sampler.error().c_str());
  sched_setaffinity(0, sizeof only, &only);
  std::vector<Duration> with;
  std::vector<Duration> without;
  while (state.KeepRunning()) {
    without.push_back(InterruptedTime());
    (*sampler)->SampleOnly(CpuSet{cpu});
    if (const auto counts = (*sampler)->Count({}); !counts) return state.SkipWithError(counts.error().c_str());
    with.push_back(InterruptedTime());
    (*sampler)->SampleOnly(CpuSet());
  }
  sched_setaffinity(0, sizeof before, &before);
  state.counters["percent_lost_without"] = MedianPercent(without);
  state.counters["percent_added"] = MedianPercent(with) - MedianPercent(without);
}
BENCHMARK(SamplerOnABusyCpu)->Iterations(15)->Unit(benchmark::kSecond);

}  // namespace
}  // namespace nodeledger
