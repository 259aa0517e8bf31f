// Loops whose iterations wait for earlier ones that they name. Each iteration sets a bit on the device heap
// when others may go on. Every schedule gives a thread its iterations in order, so no wait can deadlock.
#include "runtime/gpu/barrier.h"

namespace ferry::device {

/// The compiler's description of one loop of the nest. `upper` is the last value.
struct NestedLoop {
  i64 lower;
  i64 upper;
  i64 step;

  FERRY_INLINE u64 count() const { return (upper - lower) / step + 1; }
};

/// A loop's state on the device heap. Its dimensions follow this header, and then the iterations' bits.
struct Doacross {
  /// Atomic: the threads that are still in the loop.
  u32 users;
  u32 depth;

  FERRY_INLINE NestedLoop *dimensions() { return reinterpret_cast<NestedLoop *>(this + 1); }
  FERRY_INLINE u32 *bits() { return reinterpret_cast<u32 *>(dimensions() + depth); }

  /// Calls `use` with an iteration's word and bit, unless the nest has no such iteration.
  template <class Use> FERRY_INLINE void at(const i64 *iteration, Use use) {
    u64 number = 0;
    for (u32 index = 0; index < depth; ++index) {
      const NestedLoop &dimension = dimensions()[index];
      const u64 place = (iteration[index] - dimension.lower) / dimension.step;
      if (place >= dimension.count())
        return;
      number = number * dimension.count() + place;
    }
    use(bits() + number / 32, 1U << number % 32);
  }
};

FERRY_ENTRY void __kmpc_doacross_init(Location *, i32, u32 depth, const NestedLoop *dimensions) {
  const Team team = Team::of_region();
  region().doacross = nullptr;
  if (team.size == 1)
    return;
  u64 iterations = 1;
  for (u32 index = 0; index < depth; ++index)
    iterations *= dimensions[index].count();
  const u64 words = iterations / 32 + 1;

  Doacross *loop = nullptr;
  if (team.my_number() == 0) {
    loop =
        static_cast<Doacross *>(malloc(sizeof(Doacross) + depth * sizeof(NestedLoop) + words * sizeof(u32)));
    if (loop == nullptr)
      fail("the device heap has no room for a doacross loop; raise LIBOMPTARGET_HEAP_SIZE");
    *loop = {team.size, depth};
    for (u32 index = 0; index < depth; ++index)
      loop->dimensions()[index] = dimensions[index];
  }
  region().doacross = loop = reinterpret_cast<Doacross *>(team.from_first(reinterpret_cast<u64>(loop)));
  for (u64 word = team.my_number(); word < words; word += team.size)
    loop->bits()[word] = 0;
  team.barrier();
}

FERRY_ENTRY void __kmpc_doacross_wait(Location *, i32, const i64 *iteration) {
  if (region().doacross == nullptr)
    return;
  region().doacross->at(
      iteration, [](const u32 *word, u32 bit) { wait_until([=] { return (peek(word) & bit) != 0; }); });
  block_fence();
}

FERRY_ENTRY void __kmpc_doacross_post(Location *, i32, const i64 *iteration) {
  if (region().doacross == nullptr)
    return;
  block_fence();
  region().doacross->at(iteration,
                        [](u32 *word, u32 bit) { __atomic_fetch_or(word, bit, __ATOMIC_RELAXED); });
}

FERRY_ENTRY void __kmpc_doacross_fini(Location *, i32) {
  Doacross *loop = region().doacross;
  block_fence();
  if (loop != nullptr && fetch_add(&loop->users, ~0U) == 1)
    free(loop);
}

} // namespace ferry::device
