#include "accounting/dra/catalog.h"

#include <algorithm>
#include <tuple>

namespace nodeledger::dra {
namespace {

template <typename Name, typename T>
std::map<Name, const T*> ByName(const Shared<T>& objects) {
  std::map<Name, const T*> by_name;
  for (const auto& object : objects) by_name[object->name] = object.get();
  return by_name;
}

template <typename Name, typename T>
const T* Lookup(const std::map<Name, const T*>& by_name, const Name& name) {
  const auto found = by_name.find(name);
  return found == by_name.end() ? nullptr : found->second;
}

}  // namespace

Catalog::Catalog(Objects objects)
    : objects_(std::move(objects)),
      claims_(ByName<PodName>(objects_.claims)),
      templates_(ByName<PodName>(objects_.templates)),
      classes_(ByName<std::string>(objects_.classes)) {
  for (const auto& [name, claim] : claims_) AddUses(*claim);
  KeepNewestSlices();
}

void Catalog::AddUses(const Claim& claim) {
  for (const Grant& grant : claim.grants) {
    DeviceName name = grant.device;
    if (name.driver.empty() || name.pool.empty() || name.device.empty()) name = {name.driver};
    DeviceUse& use = uses_[name];
    use.is_unknown = use.is_unknown || !claim.validity;
    use.is_whole = use.is_whole || !grant.share;
    for (const auto& [capacity, amount] : grant.share.value_or(ResourceList()))
      AddOrKeepLarger(use.shares[capacity], amount);
  }
}

void Catalog::KeepNewestSlices() {
  const std::map<std::string, const Slice*> all = ByName<std::string>(objects_.slices);
  const auto pool_of = [](const Slice* slice) { return std::tie(slice->node, slice->driver, slice->pool); };
  std::map<decltype(pool_of(nullptr)), std::optional<std::int64_t>> newest;
  for (const auto& [name, slice] : all) newest[pool_of(slice)] = std::max(newest[pool_of(slice)], slice->generation);
  for (const auto& [name, slice] : all) {
    if (!slice->generation || slice->generation == newest[pool_of(slice)]) slices_[slice->node].push_back(slice);
  }
  for (auto& [node, slices] : slices_) std::ranges::stable_sort(slices, {}, pool_of);
}

const std::vector<const Slice*>& Catalog::SlicesOf(const std::string& node) const {
  static const std::vector<const Slice*> kNone;
  const auto found = slices_.find(node);
  return found == slices_.end() ? kNone : found->second;
}

DeviceUse Catalog::UseOf(const DeviceName& device) const {
  const auto found = uses_.find(device);
  DeviceUse use = found == uses_.end() ? DeviceUse() : found->second;
  use.is_unknown = use.is_unknown || uses_.contains({device.driver}) || uses_.contains({});
  return use;
}

const Claim* Catalog::FindClaim(const PodName& name) const { return Lookup(claims_, name); }
const ClaimTemplate* Catalog::FindTemplate(const PodName& name) const { return Lookup(templates_, name); }
const DeviceClass* Catalog::FindClass(const std::string& name) const { return Lookup(classes_, name); }

// Of several classes with that name, the newest wins, and then the first by name.
const DeviceClass* Catalog::ClassServing(const std::string& resource) const {
  if (resource.starts_with(kClassResourcePrefix)) return FindClass(resource.substr(kClassResourcePrefix.size()));
  const auto age_of = [](const DeviceClass* each) { return std::pair(each->created.empty(), each->created); };
  const DeviceClass* serving = nullptr;
  for (const auto& [name, each] : classes_) {
    if (each->extended_resource == resource && (serving == nullptr || age_of(each) > age_of(serving))) serving = each;
  }
  return serving;
}

}  // namespace nodeledger::dra
