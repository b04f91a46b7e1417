#include "collectors/kubelet/pod_resources_wire.h"

#include <xxhash.h>

#include <algorithm>
#include <deque>
#include <protozero/pbf_reader.hpp>
#include <stdexcept>

#include "accounting/values/sorted.h"

namespace nodeledger {
namespace {

using protozero::pbf_reader;

constexpr std::size_t kFrameHeaderBytes = 5;
// Above the 12,500 ended pods that a cluster keeps, which a kubelet before 1.34 still lists.
constexpr std::size_t kMostListedPods = 20'000;

// Matching the wire type too keeps a malformed field from being read as something else.
constexpr std::uint32_t Number(std::uint32_t field) {
  return protozero::tag_and_type(field, protozero::pbf_wire_type::varint);
}
constexpr std::uint32_t Bytes(std::uint32_t field) {
  return protozero::tag_and_type(field, protozero::pbf_wire_type::length_delimited);
}

// NUMA node 0 arrives as an empty NUMANode, because protobuf omits zeros. A missing topology means no NUMA affinity.
template <typename Add>
void ReadTopology(pbf_reader topology, const Add& add_zone) {
  while (topology.next(1, protozero::pbf_wire_type::length_delimited)) {
    std::int64_t id = 0;
    for (pbf_reader node = topology.get_message(); node.next(1, protozero::pbf_wire_type::varint);)
      id = node.get_int64();
    add_zone(id);
  }
}

// A device on two NUMA nodes is listed twice, with the same id.
void ReadDevices(pbf_reader message, Devices& devices) {
  std::string resource;
  std::vector<std::string> ids;
  std::set<std::int64_t> zones;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case Bytes(1):
        resource = message.get_string();
        break;
      case Bytes(2):
        ids.push_back(message.get_string());
        break;
      case Bytes(3):
        ReadTopology(message.get_message(), [&zones](std::int64_t zone) { zones.insert(zone); });
        break;
      default:
        message.skip();
    }
  }
  for (std::string& id : ids) devices[{resource, std::move(id)}].insert(zones.begin(), zones.end());
}

MemoryBlock ReadMemory(pbf_reader message) {
  MemoryBlock block;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case Bytes(1):
        block.type = message.get_string();
        break;
      case Number(2):
        block.bytes = message.get_uint64();
        break;
      case Bytes(3):
        ReadTopology(message.get_message(), [&block](std::int64_t zone) { block.zones.Insert(zone); });
        break;
      default:
        message.skip();
    }
  }
  return block;
}

// The protobuf field numbers of an allocation, which differ among the three messages that have one. Zero means that the
// message lacks the field.
struct AllocationFields {
  std::uint32_t devices;
  std::uint32_t cpus;
  std::uint32_t memory;
};

constexpr AllocationFields kAllocatableFields{.devices = 1, .cpus = 2, .memory = 3};

// Reads the current field into `allocation` if it is one of `fields`, and skips it otherwise.
void ReadAllocationField(pbf_reader& message, AllocationFields fields, Allocation& allocation) {
  const std::uint32_t field = message.tag_and_type();
  if (field == Bytes(fields.devices)) {
    ReadDevices(message.get_message(), allocation.devices);
  } else if (field == Bytes(fields.cpus)) {
    for (const std::int64_t cpu : message.get_packed_int64()) allocation.cpus.Insert(cpu);
  } else if (field == Number(fields.cpus)) {
    allocation.cpus.Insert(message.get_int64());
  } else if (field == Bytes(fields.memory)) {
    const MemoryBlock block = ReadMemory(message.get_message());
    allocation.memory.insert(std::ranges::upper_bound(allocation.memory, block), block);
  } else {
    message.skip();
  }
}

void ReadContainer(pbf_reader message, ListedPod& pod) {
  std::string name;
  Allocation allocation;
  while (message.next()) {
    if (message.tag_and_type() == Bytes(1)) {
      name = message.get_string();
    } else {
      pod.has_claims = pod.has_claims || message.tag_and_type() == Bytes(5);
      ReadAllocationField(message, {.devices = 2, .cpus = 3, .memory = 4}, allocation);
    }
  }
  if (!allocation.empty()) pod.allocation[name] = std::move(allocation);
}

ListedPod ReadPod(pbf_reader message) {
  ListedPod pod;
  Allocation pool;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case Bytes(1):
        pod.name.name = message.get_string();
        break;
      case Bytes(2):
        pod.name.ns = message.get_string();
        break;
      case Bytes(3):
        ReadContainer(message.get_message(), pod);
        break;
      default:
        ReadAllocationField(message, {.devices = 0, .cpus = 4, .memory = 5}, pool);
    }
  }
  if (!pool.empty()) pod.allocation[kPodLevelPool] = std::move(pool);
  return pod;
}

template <typename Read>
auto Decode(std::string_view message, const Read& read) {
  try {
    return read(pbf_reader(message.data(), message.size()));
  } catch (const std::exception& error) {
    throw std::runtime_error(std::string("the reply is truncated or malformed: ") + error.what());
  }
}

}  // namespace

std::string_view UnframeGrpc(std::string_view body) {
  if (body.size() < kFrameHeaderBytes) throw std::runtime_error("the reply is truncated: it has no gRPC frame");
  if (body[0] != '\0') throw std::runtime_error("the reply is compressed, which we did not ask for");
  std::size_t length = 0;
  for (const char byte : body.substr(1, 4)) length = (length << 8U) | static_cast<unsigned char>(byte);
  body.remove_prefix(kFrameHeaderBytes);
  if (body.size() != length)
    throw std::runtime_error("the reply is truncated: its length differs from its gRPC frame header");
  return body;
}

std::vector<ListedPod> DecodeListResponse(std::string_view message) {
  return Decode(message, [](pbf_reader reply) {
    std::deque<ListedPod> pods;
    while (reply.next(1, protozero::pbf_wire_type::length_delimited)) {
      if (pods.size() == kMostListedPods) throw std::runtime_error("the kubelet lists more than 20,000 pods");
      pods.push_back(ReadPod(reply.get_message()));
    }
    return MoveSorted(pods, &ListedPod::name);
  });
}

Allocation DecodeAllocatableResponse(std::string_view message) {
  return Decode(message, [](pbf_reader reply) {
    Allocation allocatable;
    while (reply.next()) ReadAllocationField(reply, kAllocatableFields, allocatable);
    return allocatable;
  });
}

std::uint64_t DigestOfAllocatableResponse(std::string_view message) {
  return Decode(message, [](pbf_reader reply) {
    std::uint64_t sum = 0;
    Allocation rest;
    while (reply.next()) {
      const std::uint32_t field = reply.tag_and_type();
      if (field == Bytes(kAllocatableFields.devices) || field == Bytes(kAllocatableFields.memory)) {
        const protozero::data_view item = reply.get_view();
        sum += XXH3_64bits_withSeed(item.data(), item.size(), field);
      } else {
        ReadAllocationField(reply, kAllocatableFields, rest);
      }
    }
    const std::string cpus = rest.cpus.ToString();
    return sum + XXH3_64bits(cpus.data(), cpus.size());
  });
}

}  // namespace nodeledger
