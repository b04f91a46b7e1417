#pragma once

#include <sys/resource.h>

#include <cstddef>

namespace nodeledger {

// How many file descriptors one part of the daemon may keep open, so that enough stay free for the rest.
inline std::size_t QuarterOfDescriptors() {
  rlimit descriptors{};
  getrlimit(RLIMIT_NOFILE, &descriptors);
  return descriptors.rlim_cur / 4;
}

}  // namespace nodeledger
