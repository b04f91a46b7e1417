#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "accounting/kubelet/admission_state.h"

namespace nodeledger {

// How much of a resource each pod holds.
using HeldAmounts = std::vector<std::pair<Quantity, const Resident*>>;

// Who will read an explanation. All text about other pods or the node's faults must come from this class, so that a
// tenant learns nothing private.
class Audience {
 public:
  // An operator may see everything on the node.
  static Audience Operator() { return Audience(std::nullopt); }
  // A tenant sees the pod names of its own namespace, and only one sum for all other namespaces.
  static Audience Tenant(std::string ns) { return Audience(std::move(ns)); }
  // For when only the verdict counts. The reasons then lack their details, which take most of the time.
  static Audience Nobody() { return Audience("", false); }

  [[nodiscard]] bool IsListening() const { return is_listening_; }

  // Names the few largest holders, as in "; held by a (2), b (1)". Empty if no pod holds anything.
  [[nodiscard]] std::string ListHolders(HeldAmounts holders) const;

  // A source's error can quote any pod's data, so a tenant learns only that an error occurred.
  [[nodiscard]] std::string DescribeFault(const std::string& error) const;

 private:
  explicit Audience(std::optional<std::string> ns, bool is_listening = true)
      : ns_(std::move(ns)), is_listening_(is_listening) {}

  std::optional<std::string> ns_;
  bool is_listening_;
};

}  // namespace nodeledger
