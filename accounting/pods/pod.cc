#include "accounting/pods/pod.h"

#include <algorithm>
#include <array>

namespace nodeledger {

std::string_view ToString(Qos qos) {
  constexpr std::array<std::string_view, 3> kNames = {"Guaranteed", "Burstable", "BestEffort"};
  return kNames.at(static_cast<std::size_t>(qos));
}

std::string_view ToString(Phase phase) {
  constexpr std::array<std::string_view, 5> kNames = {"Pending", "Running", "Succeeded", "Failed", "Unknown"};
  return kNames.at(static_cast<std::size_t>(phase));
}

std::string_view LabelOf(const QuotaLabels& labels, std::string_view key) {
  const auto label = labels.find(key);
  return label == labels.end() ? std::string_view() : label->second;
}

bool IsInitContainer(const Pod& pod, std::string_view name) {
  const auto container = std::ranges::find(pod.containers, name, &Container::name);
  return container != pod.containers.end() && container->role == Container::Role::kInit;
}

}  // namespace nodeledger
