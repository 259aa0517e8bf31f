// Each place for a thread on the GPU has a list of blocks, which the threads that run there use in turn. So
// they do not contend, and nothing waits. See include/contract/block_pool.h.
#include "include/contract/block_pool.h"

#include "runtime/gpu/gpu.h"

extern "C" {
[[gnu::weak, gnu::visibility("protected")]] ferry::contract::BlockPool *__ferry_block_pool;
}

namespace ferry::device {
namespace {

using contract::BlockPool;

/// Just before each block.
struct alignas(16) PooledBlock {
  u32 next;
  u32 size;
  u32 is_taken;
};

constexpr u64 block_unit = sizeof(PooledBlock);
constexpr u64 largest_pooled_block = u64{64} << 10U;
/// A thread that holds more blocks than this gets the others from CUDA.
constexpr u32 longest_list = 16;

/// A thread may move to another place, and then merely shares a list.
FERRY_INLINE u32 *own_list(BlockPool &pool) {
  constexpr u32 warps = 64;
  const u32 warp = __nvvm_read_ptx_sreg_smid() * warps + __nvvm_read_ptx_sreg_warpid();
  return &pool.lists[(warp * warp_size + __nvvm_read_ptx_sreg_laneid()) % BlockPool::list_count];
}

FERRY_INLINE PooledBlock *block_at(BlockPool &pool, u64 place) {
  return reinterpret_cast<PooledBlock *>(&pool) + place;
}

FERRY_INLINE void *add_block(BlockPool &pool, u32 *list, u32 size) {
  const u64 room = pool.size - sizeof pool;
  const u64 length = block_unit + round_up(u64{size}, block_unit);
  if (peek(&pool.used) + length > room)
    return nullptr;
  const u64 start = fetch_add(&pool.used, length);
  if (start + length > room)
    return nullptr;
  const auto place = static_cast<u32>((sizeof pool + start) / block_unit);
  PooledBlock *block = block_at(pool, place);
  poke(&block->size, size);
  poke(&block->is_taken, 1U);
  for (bool is_listed = false; !is_listed;) {
    const u32 first = peek(list);
    poke(&block->next, first);
    device_fence();
    is_listed = replace_if(list, first, place);
  }
  return block + 1;
}

[[gnu::noinline]] void *take_pooled(BlockPool &pool, u32 size) {
  u32 *list = own_list(pool);
  u32 length = 0;
  for (u32 place = peek(list); place != 0; ++length) {
    PooledBlock *block = block_at(pool, place);
    if (peek(&block->size) >= size && replace_if(&block->is_taken, 0U, 1U))
      return block + 1;
    place = peek(&block->next);
  }
  return length < longest_list ? add_block(pool, list, size) : nullptr;
}

/// False if the block is not the pool's, or is free already.
[[gnu::noinline]] bool return_pooled(BlockPool &pool, void *memory) {
  if (reinterpret_cast<u64>(memory) - reinterpret_cast<u64>(&pool) >= pool.size)
    return false;
  // What this thread has written must not arrive after the next one's writes.
  device_fence();
  return replace_if(&static_cast<PooledBlock *>(memory)[-1].is_taken, 1U, 0U);
}

} // namespace

// These are inlined, so that an error of CUDA's heap has the program's line.

FERRY_HOT_ENTRY void *__ferry_take_block(u64 size) {
  BlockPool *pool = __ferry_block_pool;
  void *memory = pool != nullptr && size != 0 && size <= largest_pooled_block
                     ? take_pooled(*pool, static_cast<u32>(round_up(size, block_unit)))
                     : nullptr;
  return memory != nullptr ? memory : malloc(size);
}

FERRY_HOT_ENTRY void __ferry_return_block(void *memory) {
  BlockPool *pool = __ferry_block_pool;
  if (pool == nullptr || !return_pooled(*pool, memory))
    free(memory);
}

} // namespace ferry::device
