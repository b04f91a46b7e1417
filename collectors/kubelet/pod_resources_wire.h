#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "accounting/kubelet/state.h"

// The protobuf messages of podresources v1. Each function throws std::runtime_error on malformed input.

namespace nodeledger {

// The one message in the body of a unary gRPC reply.
std::string_view UnframeGrpc(std::string_view body);

// Returns the pods sorted by name, because the kubelet's own order changes from call to call.
std::vector<ListedPod> DecodeListResponse(std::string_view message);

Allocation DecodeAllocatableResponse(std::string_view message);

// Equal for replies that differ only in the order of their devices, CPUs and memory blocks. The kubelet takes those
// from Go maps, so it never sends the same bytes twice. Far quicker than decoding thousands of devices.
std::uint64_t DigestOfAllocatableResponse(std::string_view message);

}  // namespace nodeledger
