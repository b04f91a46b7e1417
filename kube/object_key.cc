#include "kube/object_key.h"

#include <xxhash.h>

#include <random>

namespace nodeledger::kube {

ObjectKey ObjectKey::Of(JsonView object) {
  static const std::uint64_t kSeed = std::random_device()();
  const std::string name = object["metadata"]["namespace"].Text() + '/' + object["metadata"]["name"].Text();
  const XXH128_hash_t digest = XXH3_128bits_withSeed(name.data(), name.size(), kSeed);
  return {digest.high64, digest.low64};
}

}  // namespace nodeledger::kube
