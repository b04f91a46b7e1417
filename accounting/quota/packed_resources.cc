#include "accounting/quota/packed_resources.h"

namespace nodeledger {

PackedResources::PackedResources(const ResourceList& amounts)
    : cpu_(amounts.OrZero(kCpu)), memory_(amounts.OrZero(kMemory)) {
  ResourceList rest;
  for (const auto& [name, amount] : amounts) {
    if (name != kCpu && name != kMemory) rest[name] = amount;
  }
  if (!rest.empty()) rest_ = std::make_shared<const ResourceList>(std::move(rest));
}

Quantity PackedResources::OrZero(std::string_view name) const {
  if (name == kCpu) return cpu_;
  if (name == kMemory) return memory_;
  return rest_ ? rest_->OrZero(name) : Quantity();
}

ResourceList PackedResources::Unpack() const {
  ResourceList amounts;
  AddTo(amounts);
  return amounts;
}

void PackedResources::AddTo(ResourceList& sum) const {
  if (!cpu_.IsZero()) sum[kCpu] += cpu_;
  if (!memory_.IsZero()) sum[kMemory] += memory_;
  if (rest_) sum += *rest_;
}

}  // namespace nodeledger
