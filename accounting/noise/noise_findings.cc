#include "accounting/noise/noise_findings.h"

#include <algorithm>
#include <cmath>

#include "accounting/noise/suspects.h"

namespace nodeledger {
namespace {

// The thresholds. A finding ends below half of its own.
constexpr double kForeignCpus = 0.05;
constexpr double kForeignCpusForEach = 0.01;  // so that the kernel's chores on many CPUs do not add up to a finding
constexpr double kDeviceInterruptsPerSecond = 100;
constexpr double kSoftirqShare = 0.1;
constexpr double kStealShare = 0.05;
constexpr double kThrottledPeriods = 0.05;

// On a CPU without a tick, the kernel adds to a cgroup's CPU time only once a second.
constexpr std::chrono::seconds kLagWithoutTick(1);

constexpr std::size_t kMostInterruptsNamed = 3;

std::string AsPercent(double fraction) { return std::to_string(std::lround(fraction * 100)) + '%'; }

// Where the host's own work belongs: on the reserved CPUs, or else in the shared pool.
CpuSet HousekeepingCpus(const Ledger& ledger) {
  const Snapshot& snapshot = ledger.snapshot();
  if (!snapshot.topology) return {};
  const CpuSet ordinary = snapshot.topology->online - snapshot.topology->isolated;
  const bool has_reserved = ledger.scan->managers && ledger.scan->managers->cpu;
  CpuSet cpus = has_reserved ? ordinary - snapshot.kubelet.pod_resources->allocatable->cpus : CpuSet();
  if (!cpus.empty()) return cpus;
  cpus = ordinary - ledger.scan->holdings.cpus;
  for (const PodEntry& pod : ledger.pods) cpus = cpus - pod.claimed.cpus;
  return cpus;
}

std::string DescribeSuspects(const std::vector<Suspect>& suspects, const CpuSet& housekeeping) {
  std::string text;
  for (const Suspect& suspect : suspects) {
    text += text.empty() ? ": " : ", ";
    text += suspect.is_certain ? suspect.name + " (" + AsPercent(suspect.cpu) + ')' : "perhaps " + suspect.name;
  }
  const bool has_service =
      std::ranges::any_of(suspects, [](const Suspect& each) { return each.name.starts_with('/'); });
  return has_service ? text + ". Keep a service off it with CPUAffinity=" + housekeeping.ToString() : text;
}

class NoiseChecker {
 public:
  NoiseChecker(Ledger& ledger, SymptomTracker& symptoms, PodEntry& pod, const PinnedNoise& pinned)
      : ledger_(ledger),
        kernel_(*ledger.measurements->kernel),
        symptoms_(symptoms),
        pod_(pod),
        pinned_(pinned),
        key_(pod.kubelet_uid + ' ' + std::to_string(*pinned.cpus.begin())) {}

  void CheckAll() {
    if (kernel_.shares) {
      CheckForeignWork();
      CheckShare("softirq-load", &CpuShares::softirq, kSoftirqShare, "softirqs");
      CheckShare("stolen-time", &CpuShares::steal, kStealShare, "the hypervisor");
    }
    if (kernel_.interrupts) CheckInterrupts();
    if (kernel_.shares.IsRequested()) CheckThrottling();
  }

 private:
  // `describe` runs only if the evidence is loud.
  template <typename Describe>
  void Check(const char* code, const Evidence& evidence, const Describe& describe) {
    Symptom* symptom = symptoms_.Track(code, key_, evidence);
    if (symptom == nullptr) return;
    if (evidence.IsLoud()) describe(*symptom);
    if (!symptom->hysteresis.is_raised()) return;
    pod_.noisy_cpus |= symptom->cpus;
    ledger_.findings.push_back({Severity::kWarning, code, pod_.Subject(), symptom->message});
  }

  template <typename IsLoud>
  [[nodiscard]] CpuSet CpusWhere(const IsLoud& is_loud) const {
    CpuSet cpus;
    for (const CpuNoise& cpu : pinned_.each) {
      if (is_loud(cpu)) cpus.Insert(cpu.cpu);
    }
    return cpus;
  }

  // What rounding and late counters can add to the foreign time.
  [[nodiscard]] Duration CounterError() const {
    const Result<Topology>& topology = ledger_.snapshot().topology;
    const std::size_t tickless = topology ? (pinned_.cpus & topology->isolated).size() : 0;
    return 3 * kStatTick * std::ssize(pinned_.each) + kLagWithoutTick * static_cast<std::int64_t>(tickless);
  }

  void CheckForeignWork() {
    const double threshold = std::max(kForeignCpus, kForeignCpusForEach * static_cast<double>(pinned_.each.size()));
    const Evidence evidence{kernel_.shares->window,
                            pinned_.foreign ? std::optional(*pinned_.foreign / threshold) : std::nullopt,
                            Seconds(CounterError()) / threshold};
    Check("foreign-work", evidence, [this](Symptom& symptom) {
      symptom.NameCulprits(kernel_.window.end, kernel_.survey && kernel_.survey->has_rates, [this] {
        return DescribeSuspects(SuspectsOn(pinned_, pod_, ledger_), HousekeepingCpus(ledger_));
      });
      const double most = std::ranges::max(pinned_.each, {}, &CpuNoise::most_foreign).most_foreign;
      symptom.cpus =
          CpusWhere([most](const CpuNoise& cpu) { return cpu.most_foreign >= std::min(most / 2, kForeignCpus); });
      symptom.message = "other tasks took " + AsPercent(*pinned_.foreign) + " of a CPU on its exclusive CPU " +
                        symptom.cpus.ToString() + symptom.culprits;
    });
  }

  void CheckShare(const char* code, double CpuShares::*field, double threshold, const char* who) {
    const auto share_of = [field](const CpuNoise& cpu) {
      return cpu.shares == nullptr ? std::nullopt : std::optional(cpu.shares->*field);
    };
    const std::optional<double> most = share_of(std::ranges::max(pinned_.each, {}, share_of));
    const Evidence evidence{kernel_.shares->window, most ? std::optional(*most / threshold) : std::nullopt,
                            Seconds(3 * kStatTick) / threshold};
    Check(code, evidence, [&](Symptom& symptom) {
      symptom.cpus = CpusWhere([&](const CpuNoise& cpu) { return share_of(cpu) >= std::min(threshold, *most); });
      symptom.message =
          std::string(who) + " took up to " + AsPercent(*most) + " of its exclusive CPU " + symptom.cpus.ToString();
    });
  }

  // The rate of all the host's devices together. Empty if it is unknown, and what is known is not loud.
  static std::optional<double> DeviceRateOf(const CpuNoise& cpu) {
    if (cpu.interrupts == nullptr) return std::nullopt;
    double sum = 0;
    bool is_complete = true;
    for (const auto& [source, per_second] : *cpu.interrupts) {
      if (!source.IsHostDevice()) continue;
      sum += per_second.value_or(0);
      is_complete = is_complete && per_second;
    }
    return is_complete || sum >= kDeviceInterruptsPerSecond ? std::optional(sum) : std::nullopt;
  }

  [[nodiscard]] std::string DescribeInterrupts(const CpuSet& loud) const {
    std::vector<std::pair<const InterruptRate*, int>> all;
    for (const CpuNoise& cpu : pinned_.each) {
      if (!loud.Contains(cpu.cpu)) continue;
      for (const InterruptRate& rate : *cpu.interrupts) {
        if (rate.per_second && rate.source.IsHostDevice()) all.emplace_back(&rate, cpu.cpu);
      }
    }
    std::ranges::stable_sort(all, std::greater(), [](const auto& each) { return each.first->per_second; });
    std::string text = "devices interrupt its exclusive CPU " + loud.ToString();
    for (std::size_t i = 0; i < std::min(all.size(), kMostInterruptsNamed); ++i) {
      const auto& [rate, cpu] = all[i];
      if (i > 0 && *rate->per_second < kDeviceInterruptsPerSecond / 10) break;
      text += (i == 0 ? ": IRQ " : ", IRQ ") + rate->source.id + " (" + rate->source.name + ") " +
              std::to_string(std::lround(*rate->per_second)) + " times a second on CPU " + std::to_string(cpu);
    }
    return text + ". Move it with: echo " + HousekeepingCpus(ledger_).ToString() + " >/proc/irq/" +
           all.front().first->source.id + "/smp_affinity_list";
  }

  void CheckInterrupts() {
    std::optional<double> most;
    bool is_complete = true;
    for (const CpuNoise& cpu : pinned_.each) {
      const std::optional<double> rate = DeviceRateOf(cpu);
      most = std::max(most, rate);
      is_complete = is_complete && rate;
    }
    const bool is_known = is_complete || most >= kDeviceInterruptsPerSecond;
    const Evidence evidence{kernel_.interrupts->window,
                            is_known ? std::optional(*most / kDeviceInterruptsPerSecond) : std::nullopt};
    Check("device-interrupts", evidence, [&](Symptom& symptom) {
      const double least = std::min(kDeviceInterruptsPerSecond, *most);
      symptom.cpus = CpusWhere([least](const CpuNoise& cpu) { return DeviceRateOf(cpu) >= least; });
      symptom.message = DescribeInterrupts(symptom.cpus);
    });
  }

  void CheckThrottling() {
    const std::optional<double>& throttled = pinned_.throttled;
    const Evidence evidence{kernel_.window, throttled ? std::optional(*throttled / kThrottledPeriods) : std::nullopt};
    Check("pinned-throttled", evidence, [&](Symptom& symptom) {
      symptom.cpus = pinned_.cpus;
      symptom.message = "its CPU limit throttled it in " + AsPercent(*throttled) +
                        " of periods, although it has the exclusive CPU " + pinned_.cpus.ToString();
    });
  }

  Ledger& ledger_;
  const KernelFigures& kernel_;
  SymptomTracker& symptoms_;
  PodEntry& pod_;
  const PinnedNoise& pinned_;
  const std::string key_;
};

void CheckIsolatedCpus(Ledger& ledger) {
  const Result<Topology>& topology = ledger.snapshot().topology;
  if (!topology || topology->isolated.empty()) return;
  CpuSet shared;
  for (const Zone& zone : ledger.zones) shared |= zone.shared_pool.cpus.value_or(CpuSet()) & topology->isolated;
  if (shared.empty()) return;
  ledger.findings.push_back({Severity::kWarning, "isolated-cpus-shared", "Node/" + ledger.snapshot().node_name,
                             "the kernel isolates CPU " + shared.ToString() +
                                 ", but it is in the shared pool, so any unpinned pod may run there"});
}

}  // namespace

void AddNoise(Ledger& ledger, SymptomTracker& symptoms) {
  const Measurements& measured = *ledger.measurements;
  for (PodEntry& pod : ledger.pods) {
    pod.pinned = MeasureNoise(pod, measured.usage, measured.kernel.get());
    if (!measured.kernel) continue;
    for (const PinnedNoise& pinned : pod.pinned) NoiseChecker(ledger, symptoms, pod, pinned).CheckAll();
  }
  CheckIsolatedCpus(ledger);
}

std::string_view NoiseInTenantsWords(std::string_view code) {
  static const std::map<std::string_view, std::string_view> kWords = {
      {"foreign-work", "other tasks run there"},
      {"device-interrupts", "devices often interrupt it"},
      {"softirq-load", "softirqs take much of its time"},
      {"stolen-time", "the hypervisor takes some of its time"},
      {"pinned-throttled", "the pod's CPU limit throttles it"}};
  const auto words = kWords.find(code);
  return words == kWords.end() ? std::string_view() : words->second;
}

}  // namespace nodeledger
