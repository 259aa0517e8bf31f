// Small allocations: mimalloc, over one reservation whose pages go back only on request.
#pragma once

#include "runtime/unified/heap/heap.h"

#include <mimalloc.h>

#include <array>

namespace ferry::heap::small {

/// The runtime registers the reservation in these steps, as they come into use.
constexpr std::size_t chunk_size = 2 * mib;
constexpr std::size_t most_bytes = 2048 * gib;

/// Set by the first allocation, which precedes any second thread.
extern constinit Range addresses;
template <class Mark> class ChunkMarks {
public:
  std::atomic_ref<Mark> operator[](std::size_t chunk) { return std::atomic_ref(marks_[chunk]); }

private:
  /// A static array of atomics this long might be initialised by code, after the first allocations.
  std::array<Mark, most_bytes / chunk_size> marks_;
};
extern ChunkMarks<bool> is_used;

inline bool holds(const void *pointer) { return addresses.contains(address_of(pointer)); }

/// Null if there is no memory. `alignment` is at most a page.
void *allocate_aligned(std::size_t size, std::size_t alignment);
/// Returns `block`, which is fresh from mimalloc, or a replacement if it spans two chunks, and marks the
/// chunk as used. Null if there is no memory.
void *accept(void *block, std::size_t size, std::size_t alignment);

inline void *allocate(std::size_t size) {
  if (addresses.size == 0) [[unlikely]]
    return allocate_aligned(size, 1);
  void *block = mi_malloc(size);
  const std::size_t offset = address_of(block) - addresses.begin;
  if (offset < addresses.size && offset % chunk_size + size <= chunk_size &&
      is_used[offset / chunk_size].load(std::memory_order_acquire)) [[likely]]
    return block;
  return accept(block, size, 1);
}

inline void release(void *block) { mi_free(block); }

inline std::size_t usable_size(const void *block) {
  return std::min(mi_usable_size(block), chunk_size - address_of(block) % chunk_size);
}

/// Those that have come into use after that generation of the heap.
std::vector<Range> used_chunks(std::uint64_t known_generation);
/// Gives back the pages of the long runs of chunks that hold no block. Returns whether there were any.
bool release_free_chunks();

} // namespace ferry::heap::small
