// Registers that are read by `asm`. Built apart, as not convergent, so that the optimiser may merge two
// reads.
#include "runtime/device/default_chunk.h"

namespace ferry::device {

[[gnu::always_inline]] u32 dynamic_shared_size() {
  u32 size = 0;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(size));
  return size;
}

[[gnu::always_inline]] u32 compilers_block_size() {
  u32 size = 0;
  asm("mov.u32 %0, %%ntid.x;" : "=r"(size));
  return size;
}

} // namespace ferry::device
