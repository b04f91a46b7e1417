#include "accounting/quota/packed_resources.h"

namespace nodeledger {

PackedResources::PackedResources(const ResourceList& amounts) {
  Value value{amounts.OrZero(kCpu), amounts.OrZero(kMemory)};
  for (const auto& [name, amount] : amounts) {
    if (name != kCpu && name != kMemory) value.rest[name] = amount;
  }
  if (!amounts.empty()) value_ = std::make_shared<const Value>(std::move(value));
}

const PackedResources::Value& PackedResources::value() const {
  static const Value kNothing;
  return value_ ? *value_ : kNothing;
}

Quantity PackedResources::OrZero(std::string_view name) const {
  if (name == kCpu) return value().cpu;
  if (name == kMemory) return value().memory;
  return value().rest.OrZero(name);
}

ResourceList PackedResources::Unpack() const {
  ResourceList amounts;
  AddTo(amounts);
  return amounts;
}

void PackedResources::AddTo(ResourceList& sum) const {
  if (!value().cpu.IsZero()) sum[kCpu] += value().cpu;
  if (!value().memory.IsZero()) sum[kMemory] += value().memory;
  sum += value().rest;
}

}  // namespace nodeledger
