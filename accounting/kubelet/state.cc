#include "accounting/kubelet/state.h"

namespace nodeledger {

Allocatable::Allocatable(Allocation healthy) {
  Shared shared{std::move(healthy)};
  for (const auto& [device, zones] : shared.healthy.devices) {
    DevicePool& pool = shared.all_free[{device.resource, zones}];
    pool.free = ++pool.healthy;
  }
  shared_ = std::make_shared<const Shared>(std::move(shared));
}

std::map<DeviceKind, DevicePool> Allocatable::Pools(const Devices& held) const {
  std::map<DeviceKind, DevicePool> pools = shared_->all_free;
  for (const auto& [device, zones] : held) {
    if (const auto healthy = shared_->healthy.devices.find(device); healthy != shared_->healthy.devices.end()) {
      --pools[{device.resource, healthy->second}].free;
    } else {
      ++pools[{device.resource, zones}].held_but_unhealthy;
    }
  }
  return pools;
}

}  // namespace nodeledger
