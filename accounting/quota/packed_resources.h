#pragma once

#include <memory>

#include "accounting/values/resource_list.h"

namespace nodeledger {

// A compact ResourceList. It needs a third of the memory if it lists only CPU and memory, as most pods do.
class PackedResources {
 public:
  PackedResources() = default;
  PackedResources(const ResourceList& amounts);

  [[nodiscard]] Quantity OrZero(std::string_view name) const;
  [[nodiscard]] ResourceList Unpack() const;
  // May throw QuantityOverflow.
  void AddTo(ResourceList& sum) const;

  bool operator==(const PackedResources& other) const {
    return cpu_ == other.cpu_ && memory_ == other.memory_ &&
           (rest_ && other.rest_ ? *rest_ == *other.rest_ : rest_ == other.rest_);
  }

 private:
  std::shared_ptr<const ResourceList> rest_;
  Quantity cpu_;
  Quantity memory_;
};

}  // namespace nodeledger
