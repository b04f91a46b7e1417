#pragma once

#include <memory>

#include "accounting/values/resource_list.h"

namespace nodeledger {

// An immutable ResourceList whose copies share one value. CPU and memory need no search.
class PackedResources {
 public:
  PackedResources() = default;
  PackedResources(const ResourceList& amounts);

  [[nodiscard]] Quantity OrZero(std::string_view name) const;
  [[nodiscard]] ResourceList Unpack() const;
  // May throw QuantityOverflow.
  void AddTo(ResourceList& sum) const;

  bool operator==(const PackedResources& other) const { return value() == other.value(); }

 private:
  struct Value {
    Quantity cpu;
    Quantity memory;
    ResourceList rest;

    bool operator==(const Value&) const = default;
  };

  [[nodiscard]] const Value& value() const;

  std::shared_ptr<const Value> value_;
};

}  // namespace nodeledger
