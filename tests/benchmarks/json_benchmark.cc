// Parsing a list of pods, which is most of what the aggregator reads. Run it from the top of the checkout.

#include <benchmark/benchmark.h>

#include "support/files.h"
#include "support/json.h"
#include "support/json_output.h"
#include "support/tar.h"

namespace nodeledger {
namespace {

// The pods that the lab's API server returned for the mixed node, repeated.
std::string PodListText(std::size_t pods) {
  const UnpackedArchive archive("tests/data/mixed-node.tar.gz");
  const JsonDocument recorded = JsonDocument::Parse(ReadFile(JoinPath(archive.folder(), "objects.json")));
  std::vector<JsonView> samples = recorded.root()["items"].Items();
  std::erase_if(samples, [](JsonView item) { return item["kind"].Text() != "Pod"; });
  JsonOutput items = JsonOutput::Array();
  for (std::size_t i = 0; i < pods; ++i) items.Append(JsonOutput::CopyOf(samples[i % samples.size()]));
  return JsonOutput::Object().Set("items", std::move(items)).Compact();
}

void ParsePodList(benchmark::State& state) {
  const std::string text = PodListText(5000);
  while (state.KeepRunning())
    ParseJsonList(text, [](JsonView item, JsonView /*list*/) { benchmark::DoNotOptimize(item["metadata"]); });
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(text.size()));
}
BENCHMARK(ParsePodList)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace nodeledger
