#include "kube/object_key.h"

#include <xxhash.h>

#include <random>

namespace nodeledger::kube {

ObjectKey ObjectKey::Of(JsonView object) {
  static const std::uint64_t kSeed = std::random_device()();
  const std::string ns = object["metadata"]["namespace"].Text();
  const std::string name = ns + '/' + object["metadata"]["name"].Text();
  const XXH128_hash_t digest = XXH3_128bits_withSeed(name.data(), name.size(), kSeed);
  // The first bits depend on the namespace alone, so that a cache has each namespace's objects together. A pass over
  // all pods then finds their quotas in the CPU's cache.
  const std::uint64_t place = XXH3_64bits_withSeed(ns.data(), ns.size(), kSeed) << 32U;
  return {place | digest.high64 >> 32U, digest.low64};
}

}  // namespace nodeledger::kube
