// Runs on each tick of a CPU clock, and counts it for the running task's pod and this CPU's NUMA node.

#include <linux/bpf.h>
// The helpers need the kernel's types first.
#include <bpf/bpf_helpers.h>

#include "zone_ticks.h"

#define DEEPEST_POD 16

// The loader makes an entry for each pod and zone. This program only adds to them.
struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 1);  // set by the loader
  __type(key, struct ZoneTickKey);
  __type(value, __u64);
} ticks SEC(".maps");

SEC("perf_event")
int count_tick(void* context) {
  struct ZoneTickKey key = {.zone = bpf_get_numa_node_id()};
  // A pod's depth depends on its QoS class and on the cgroup root, which a container cannot see. So try each.
  for (int level = 1; level <= DEEPEST_POD; ++level) {
    key.cgroup_id = bpf_get_current_ancestor_cgroup_id(level);
    if (key.cgroup_id == 0) break;
    __u64* count = bpf_map_lookup_elem(&ticks, &key);
    if (count) {
      __sync_fetch_and_add(count, 1);
      break;
    }
  }
  return 0;
}
