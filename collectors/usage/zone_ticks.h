#pragma once

// Shared by the BPF program and by the code that loads it.

#include <linux/types.h>

struct ZoneTickKey {
  __u64 cgroup_id;  // the inode of a pod's cgroup
  __u64 zone;
};
