#include "runtime/unified/heap/small_allocations.h"

#include "runtime/unified/heap/state.h"
#include "support/os/pages.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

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
    const long begin = syscall(SYS_mmap, nullptr, size + reservation_step, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (begin == -1)
      continue;
    addresses = {round_up(begin, reservation_step), size};
    mi_option_enable(mi_option_limit_os_alloc);
    // If a page went back to the system, the host would get a new one while the GPU still saw the old. So the
    // range is declared to be large pages, which mimalloc never gives back. With a commit delay, mimalloc
    // would refuse such memory to a new thread.
    mi_option_set(mi_option_eager_commit_delay, 0);
    mi_manage_os_memory(pointer_to(addresses.begin), size, /*is_committed=*/true, /*is_large=*/true,
                        /*is_zero=*/true, /*numa_node=*/-1);
    return;
  }
}

/// The chunks that `used_chunks` returns. A chunk is listed here, and the runtime told, before `is_used`
/// marks it, so a thread that finds that mark knows that the runtime has been told.
ChunkMarks is_listed;

void use_chunk(std::size_t chunk) {
  if (is_used[chunk])
    return;
  is_listed[chunk] = true;
  for (std::size_t limit = chunk_limit;
       limit <= chunk && !chunk_limit.compare_exchange_weak(limit, chunk + 1);) {
  }
  note_host_memory();
  is_used[chunk] = true;
}

} // namespace

constinit Range addresses;
ChunkMarks is_used;

void *allocate_aligned(std::size_t size, std::size_t alignment) {
  if (addresses.size == 0)
    reserve();
  return accept(mi_malloc_aligned(size, alignment), size, alignment);
}

void *accept(void *block, std::size_t size, std::size_t alignment) {
  // CUDA refuses to copy across two registrations. A block that lies in two chunks is therefore kept from the
  // program for good, which wastes at most one for each chunk.
  while (holds(block) && address_of(block) % chunk_size + size > chunk_size)
    block = mi_malloc_aligned(size, alignment);
  if (!holds(block)) {
    errno = ENOMEM;
    return nullptr;
  }
  use_chunk((address_of(block) - addresses.begin) / chunk_size);
  return block;
}

std::vector<Range> used_chunks() {
  std::vector<Range> chunks;
  for (std::size_t chunk = 0; chunk < chunk_limit; ++chunk)
    if (is_listed[chunk])
      chunks.push_back({addresses.begin + chunk * chunk_size, chunk_size});
  return chunks;
}

} // namespace ferry::heap::small
