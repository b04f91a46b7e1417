#pragma once

#include <malloc.h>

namespace nodeledger {

// Tunes malloc for a daemon whose threads mostly sleep. Call it before starting any thread.
// With `shares_one_heap`, a thread can reuse what another has freed, but must also wait for the others' allocations.
inline void TuneHeap(bool shares_one_heap) {
  // NOLINTBEGIN(concurrency-mt-unsafe)
  if (shares_one_heap) mallopt(M_ARENA_MAX, 1);
  mallopt(M_MXFAST, 0);                   // merging small free blocks late costs more than merging them at once
  mallopt(M_MMAP_THRESHOLD, 128 * 1024);  // fixed, so that freeing a large reply returns its memory to the kernel
  // NOLINTEND(concurrency-mt-unsafe)
}

// Gives back to the kernel what a burst of work has freed.
inline void TrimHeap() { malloc_trim(0); }

}  // namespace nodeledger
