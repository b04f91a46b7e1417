#include "collectors/usage/kubelet_stats.h"

#include "support/json.h"

namespace nodeledger {

ReportedPods ParseStatsSummary(std::string_view body) {
  const JsonDocument summary = JsonDocument::Parse(body);
  ReportedPods pods;
  for (const JsonView pod : summary.root()["pods"].Items()) {
    for (const JsonView container : pod["containers"].Items()) {
      Use& use = pods[pod["podRef"]["uid"].Text()][container["name"].Text()];
      if (const JsonView cpu = container["cpu"]["usageNanoCores"]) use.cpu = Quantity::Nanos(cpu.Unsigned());
      if (const JsonView memory = container["memory"]["workingSetBytes"])
        use.memory = Quantity::Bytes(memory.Unsigned());
    }
  }
  return pods;
}

}  // namespace nodeledger
