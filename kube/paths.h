#pragma once

// Collections that are both read and written.

namespace nodeledger {

inline constexpr const char* kNodeUsagesPath = "/apis/nodeledger.io/v1alpha1/nodeusages";

}  // namespace nodeledger
