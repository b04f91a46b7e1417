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

CpuSet CpusOf(const PodAllocation& allocation) {
  CpuSet cpus;
  for (const auto& [name, container] : allocation) cpus |= container.cpus;
  return cpus;
}

CpuSet HeldCpus(const PodAllocation& held, const std::string& container) {
  const auto allocation = held.find(container);
  return allocation == held.end() ? CpuSet() : allocation->second.cpus;
}

std::vector<MemoryBlock> MemoryOf(const PodAllocation& allocation) {
  if (const auto pool = allocation.find(kPodLevelPool); pool != allocation.end() && !pool->second.memory.empty()) {
    return pool->second.memory;
  }
  std::vector<MemoryBlock> blocks;
  for (const auto& [name, container] : allocation) {
    blocks.insert(blocks.end(), container.memory.begin(), container.memory.end());
  }
  return blocks;
}

Devices DevicesOf(const PodAllocation& allocation) {
  Devices devices;
  for (const auto& [name, container] : allocation) devices.insert(container.devices.begin(), container.devices.end());
  return devices;
}

}  // namespace nodeledger
