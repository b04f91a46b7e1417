#pragma once

#include <algorithm>

#include "accounting/usage/usage.h"

namespace nodeledger {

// One pod's Use in under half the memory. Memory is in whole bytes, and nothing may be negative.
class PackedUse {
 public:
  PackedUse() = default;
  PackedUse(const std::optional<Quantity>& cpu, const std::optional<Quantity>& memory)
      : nanocores_(cpu ? Narrow(cpu->nanos()) : kUnknown),
        bytes_(memory ? Narrow(memory->nanos() / Quantity::kNanosPerUnit) : kUnknown) {}
  PackedUse(const Use& use) : PackedUse(use.cpu, use.memory) {}

  [[nodiscard]] std::optional<Quantity> cpu() const {
    return nanocores_ == kUnknown ? std::nullopt : std::optional(Quantity::Nanos(nanocores_));
  }
  [[nodiscard]] std::optional<Quantity> memory() const {
    return bytes_ == kUnknown ? std::nullopt : std::optional(Quantity::Bytes(bytes_));
  }
  Use operator*() const { return {cpu(), memory()}; }

  bool operator==(const PackedUse&) const = default;

 private:
  static constexpr std::int64_t kUnknown = -1;

  static std::int64_t Narrow(Int128 count) { return static_cast<std::int64_t>(std::min<Int128>(count, INT64_MAX)); }

  std::int64_t nanocores_ = kUnknown;
  std::int64_t bytes_ = kUnknown;
};

}  // namespace nodeledger
