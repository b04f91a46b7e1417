#include "accounting/history/record.h"

#include <algorithm>

namespace nodeledger::history {
namespace {

struct LevelSpec {
  Quantity step;
  bool is_peak = false;
};

constexpr LevelSpec kTimeLevel{Quantity::Units(1), false};
constexpr LevelSpec kCpuLevel{Quantity::Millis(1), true};
constexpr LevelSpec kMemoryLevel{Quantity::Bytes(1ULL << 20U), true};
constexpr std::array<LevelSpec, kLevelCount> kLevelSpecs = {kTimeLevel, kTimeLevel,   kCpuLevel, kMemoryLevel,
                                                            kCpuLevel,  kMemoryLevel, kCpuLevel, kTimeLevel,
                                                            kTimeLevel, kTimeLevel};

}  // namespace

void Levels::Combine(std::size_t index, Int128 steps) {
  std::int64_t& own = steps_.at(index);
  const Int128 before = std::max<std::int64_t>(own, 0);
  own = static_cast<std::int64_t>(
      std::min<Int128>(kLevelSpecs.at(index).is_peak ? std::max(before, steps) : before + steps, INT64_MAX));
}

void Levels::Note(Level level, const std::optional<Quantity>& amount) {
  const auto index = static_cast<std::size_t>(level);
  if (amount) Combine(index, amount->StepsOf(kLevelSpecs.at(index).step));
}

Levels& Levels::operator+=(const Levels& other) {
  for (std::size_t i = 0; i < kLevelCount; ++i) {
    if (other.steps_.at(i) != kNeverSeen) Combine(i, other.steps_.at(i));
  }
  return *this;
}

std::optional<Quantity> Levels::Of(Level level) const {
  const auto index = static_cast<std::size_t>(level);
  if (steps_.at(index) == kNeverSeen) return std::nullopt;
  return kLevelSpecs.at(index).step * steps_.at(index);
}

Record& Record::operator+=(const Record& other) {
  totals += other.totals;
  levels += other.levels;
  return *this;
}

void JoinUnknownLives(Records& records) {
  std::map<std::string, std::vector<std::string>> lives;
  for (const auto& [key, record] : records) {
    if (key.life.empty()) continue;
    std::vector<std::string>& own = lives[key.ns];
    if (own.empty() || own.back() != key.life) own.push_back(key.life);
  }
  for (auto row = records.begin(); row != records.end();) {
    const auto known = row->first.life.empty() ? lives.find(row->first.ns) : lives.end();
    if (known == lives.end() || known->second.size() != 1) {
      ++row;
      continue;
    }
    records[{known->first, known->second.front(), row->first.id}] += row->second;
    row = records.erase(row);
  }
}

}  // namespace nodeledger::history
