#include "runtime/unified/heap/small_allocations.h"

#include "runtime/unified/heap/mappings.h"
#include "runtime/unified/heap/state.h"
#include "support/os/pages.h"

#include <sys/mman.h>

#include <cerrno>
#include <list>
#include <utility>

namespace ferry::heap::small {
namespace {

/// A multiple of the size of mimalloc's segments.
constexpr std::size_t reservation_step = 256 * mib;

/// No chunk from this one on is used.
constinit std::atomic<std::size_t> chunk_limit{0};

/// Reserves a smaller range if the process's address space is limited.
void reserve() {
  // Each thread that allocates takes a whole segment, even if it touches little of it.
  constexpr std::size_t for_threads = 64 * gib;
  for (std::size_t size = std::min(2 * physical_memory() + for_threads, most_bytes); size >= reservation_step;
       size /= 2) {
    size = round_up(size, reservation_step);
    const Address begin = reserve_pages(size + reservation_step);
    if (begin == 0)
      continue;
    addresses = {round_up(begin, reservation_step), size};
    mi_option_enable(mi_option_limit_os_alloc);
    // If a page went back to the system, the host would get a new one while the GPU still saw the old. So the
    // range is declared to be large pages, which mimalloc never gives back.
#if MI_MALLOC_VERSION < 300
    // With a commit delay, mimalloc would refuse such memory to a new thread.
    mi_option_set(mi_option_eager_commit_delay, 0);
    const std::size_t arena_size = size;
#else
    // Mimalloc 3.0 refuses an arena of more than 16 GiB.
    const std::size_t arena_size = 8 * gib;
#endif
    for (std::size_t offset = 0; offset < size; offset += arena_size)
      mi_manage_os_memory(pointer_to(addresses.begin + offset), std::min(arena_size, size - offset),
                          /*is_committed=*/true, /*is_large=*/true, /*is_zero=*/true, /*numa_node=*/-1);
    return;
  }
}

/// The generation with which each chunk has come into use, or 0. A chunk is listed here, and the runtime
/// told, before `is_used` marks it, so a thread that finds that mark knows that the runtime has been told.
ChunkMarks<std::uint64_t> generations;

/// Mimalloc 2.0 wrongly takes any block to be aligned whose size is a multiple of the alignment.
void *take_aligned(std::size_t size, std::size_t alignment) {
  const bool is_multiple = alignment > alignof(std::max_align_t) && size % alignment == 0;
  return mi_malloc_aligned(is_multiple ? size + 1 : size, alignment);
}

/// The blocks that lie in two chunks. Each has the address of the next in its first word.
constinit std::atomic<void *> withheld_blocks{nullptr};

void withhold(void *block) {
  void *next = withheld_blocks.load();
  do
    *static_cast<void **>(block) = next;
  while (!withheld_blocks.compare_exchange_weak(next, block));
}

/// Each would keep mimalloc from using its whole page for something else.
void free_withheld_blocks() {
  for (void *block = withheld_blocks.exchange(nullptr); block != nullptr;)
    mi_free(std::exchange(block, *static_cast<void **>(block)));
}

bool release_chunks_within(Range block) {
  bool has_released = false;
  for (Address begin = round_up(block.begin, chunk_size); begin + chunk_size <= block.end();
       begin += chunk_size) {
    const std::size_t chunk = (begin - addresses.begin) / chunk_size;
    if (!is_used[chunk].exchange(false))
      continue;
    generations[chunk] = 0;
    madvise(pointer_to(begin), chunk_size, MADV_DONTNEED);
    has_released = true;
  }
  return has_released;
}

void use_chunk(std::size_t chunk) {
  if (is_used[chunk])
    return;
  generations[chunk] = UINT64_MAX;
  for (std::size_t limit = chunk_limit;
       limit <= chunk && !chunk_limit.compare_exchange_weak(limit, chunk + 1);) {
  }
  generations[chunk] = note_host_memory();
  is_used[chunk] = true;
}

} // namespace

constinit Range addresses;
ChunkMarks<bool> is_used;

void *allocate_aligned(std::size_t size, std::size_t alignment) {
  if (addresses.size == 0)
    reserve();
  return accept(take_aligned(size, alignment), size, alignment);
}

void *accept(void *block, std::size_t size, std::size_t alignment) {
  // CUDA refuses to copy across two registrations. A block that lies in two chunks is therefore kept from the
  // program, which wastes at most one for each chunk.
  while (holds(block) && address_of(block) % chunk_size + size > chunk_size)
    withhold(std::exchange(block, take_aligned(size, alignment)));
  if (!holds(block)) {
    errno = ENOMEM;
    return nullptr;
  }
  use_chunk((address_of(block) - addresses.begin) / chunk_size);
  return block;
}

// Only the owner of all of a chunk may end its registration. So this takes large blocks until mimalloc, which
// prefers memory that it has used before, has none left among the used chunks.
bool release_free_chunks() {
  if (addresses.size == 0)
    return false;
  free_withheld_blocks();
  mi_collect(/*force=*/true);
  constexpr std::size_t block_size = 30 * chunk_size;
  std::list<void *> blocks;
  bool has_released = false;
  const Range used{addresses.begin, chunk_limit * chunk_size};
  for (const std::size_t size : {block_size, block_size / 2, block_size / 10})
    while (used.contains(address_of(blocks.emplace_back(mi_malloc(size)))))
      has_released |= release_chunks_within({address_of(blocks.back()), size});
  for (void *block : blocks)
    mi_free(block);
  return has_released;
}

std::vector<Range> used_chunks(std::uint64_t known_generation) {
  std::vector<Range> chunks;
  for (std::size_t chunk = 0; chunk < chunk_limit; ++chunk)
    if (generations[chunk] > known_generation)
      chunks.push_back({addresses.begin + chunk * chunk_size, chunk_size});
  return chunks;
}

} // namespace ferry::heap::small
