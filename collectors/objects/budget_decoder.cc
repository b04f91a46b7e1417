#include "collectors/objects/budget_decoder.h"

#include <algorithm>

#include "kinds/fields.h"

namespace nodeledger {
namespace {

constexpr Quantity kLargestShare = Quantity::Units(1'000'000'000);
constexpr std::int64_t kLongestLifetimeMillis = 3'600'000;

Quantity ReadShare(JsonView field) { return std::min(ReadAmount(field), kLargestShare); }

std::size_t ReadIndex(JsonView field, const Budget& budget) {
  if (field.Unsigned() >= budget.quotas.size()) field.Fail("names no earlier quota");
  return field.Unsigned();
}

Budget ReadBudget(JsonView status) {
  Budget budget{.is_dry_run = status["dryRun"].Boolean()};
  for (const JsonView item : status["quotas"].Items()) {
    QuotaBudget quota{.id = item.Require("id").Text(),
                      .spare = ReadShare(item["spare"]),
                      .weight = ReadShare(item["weight"]),
                      .is_limiting = item["limiting"].Boolean()};
    if (item["parent"]) quota.parent = ReadIndex(item["parent"], budget);
    if (item["ceiling"] || !quota.parent) quota.ceiling = ReadShare(item.Require("ceiling"));
    budget.quotas.push_back(std::move(quota));
  }
  for (const JsonView item : status["pods"].Items()) {
    budget.pods.push_back({item.Require("uid").Text(), ReadIndex(item.Require("quota"), budget),
                           ReadShare(item.Require("share")), ReadShare(item.Require("reach")),
                           ReadShare(item.Require("fair"))});
  }
  std::ranges::stable_sort(budget.pods, {}, &PodBudget::uid);
  return budget;
}

}  // namespace

IssuedBudget DecodeBudget(JsonView object) {
  const Result<IssuedBudget> issued = Attempt([object] {
    const JsonView status = object["status"];
    const std::chrono::milliseconds lifetime(
        std::clamp<std::int64_t>(status["lifetimeMillis"].Integer(), 0, kLongestLifetimeMillis));
    return IssuedBudget{status["serial"].Integer(), lifetime, ReadBudget(status)};
  });
  return issued ? *issued : IssuedBudget();
}

}  // namespace nodeledger
