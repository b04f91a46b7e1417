#pragma once

#include <malloc.h>

namespace nodeledger {

// Tunes malloc for a daemon whose threads mostly sleep. Call it before starting any thread.
inline void TuneHeap() {
  // NOLINTBEGIN(concurrency-mt-unsafe)
  mallopt(M_ARENA_MAX, 1);                // a heap for each thread would only cost memory
  mallopt(M_MXFAST, 0);                   // merging small free blocks late costs more than merging them at once
  mallopt(M_MMAP_THRESHOLD, 128 * 1024);  // fixed, so that freeing a large reply returns its memory to the kernel
  // NOLINTEND(concurrency-mt-unsafe)
}

// Gives back to the kernel what a burst of work has freed.
inline void TrimHeap() { malloc_trim(0); }

}  // namespace nodeledger
