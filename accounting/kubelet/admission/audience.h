#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "accounting/kubelet/node_state.h"

namespace nodeledger {

// How much of a resource each pod holds.
using HeldAmounts = std::vector<std::pair<Quantity, const Resident*>>;

// Who will read an explanation. Every word about other pods or about the node's faults passes through here.
class Audience {
 public:
  // May see everything on the node.
  static Audience Operator() { return Audience(std::nullopt); }
  // Sees the names of its own namespace, and only one sum for all other namespaces.
  static Audience Tenant(std::string ns) { return Audience(std::move(ns)); }

  // "; held by a (2), b (1)" for the largest few; empty if nobody has any.
  [[nodiscard]] std::string ListHolders(HeldAmounts holders) const;

  // A source's error can quote any pod's data, so a tenant learns only that there is one.
  [[nodiscard]] std::string DescribeFault(const std::string& error) const;

 private:
  explicit Audience(std::optional<std::string> ns) : ns_(std::move(ns)) {}

  std::optional<std::string> ns_;
};

}  // namespace nodeledger
