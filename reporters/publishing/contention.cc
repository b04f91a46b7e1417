#include "reporters/publishing/contention.h"

#include <algorithm>

namespace nodeledger {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kRepairs = 3;
constexpr Duration kShortestYield = 30s;
constexpr Duration kLongestYield = 10min;
constexpr int kMissedWrites = 3;

// How long a writer's overwrites are remembered. Exporters may write only once a minute, so they get an hour.
// A person's edits count as contention only if they come as fast as from a script.
Duration MemoryOf(const std::string& writer) {
  return writer.empty() || writer.starts_with("kubectl") ? Duration(10s) : 1h;
}

}  // namespace

void Contention::NoteOverwrite(const std::string& writer, Instant now) {
  std::erase_if(recent_, [now](const auto& entry) { return now - entry.second.back() > MemoryOf(entry.first); });
  std::deque<Instant>& times = recent_[writer];
  times.push_back(now);
  while (times.size() > kRepairs + 1 || now - times.front() > MemoryOf(writer)) times.pop_front();
  if (times.size() <= kRepairs) return;

  // A rival that only reacts to our writes is silent while we back off.
  // Its gaps grow, so each backoff is longer than the last.
  Duration longest_gap{};
  for (std::size_t i = 1; i < times.size(); ++i) longest_gap = std::max(longest_gap, times[i] - times[i - 1]);
  yield_until_ = now + std::clamp(kMissedWrites * longest_gap, kShortestYield, kLongestYield);
  rival_ = writer;
}

}  // namespace nodeledger
