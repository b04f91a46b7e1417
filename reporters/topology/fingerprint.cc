#include "reporters/topology/fingerprint.h"

#include <endian.h>
#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>

namespace nodeledger {

std::string PodFingerprint(const std::vector<const PodName*>& pods) {
  std::vector<std::uint64_t> hashes;
  hashes.reserve(pods.size());
  for (const PodName* pod : pods) {
    hashes.push_back(XXH64(pod->name.data(), pod->name.size(), XXH64(pod->ns.data(), pod->ns.size(), 0)));
  }
  std::ranges::sort(hashes);
  for (std::uint64_t& hash : hashes) hash = htole64(hash);
  return fmt::format("pfp0v001{:016x}", XXH64(hashes.data(), hashes.size() * sizeof(std::uint64_t), 0));
}

}  // namespace nodeledger
