#pragma once

#include "plugin/drivers/sim/interface.h"
#include "support/base/no_copy.h"
#include "support/processor/fiber.h"

#include <string>

namespace ferry::sim {

class Block;

/// LIBOMPTARGET_STACK_SIZE or its default, at most `limits::largest_stack`. Fibers are sized from this.
u32 configured_stack();
/// The largest stack that a kernel may need. The GPU sets one aside for every thread that it can hold, so the
/// size of its memory is a limit too.
u32 largest_fiber_stack();

/// A fiber with a GPU thread's local memory. It runs one thread after another until one of them has to wait,
/// so a kernel without barriers needs just one for each core.
class GpuThread : public Thread, public Fiber {
public:
  /// What the thread is waiting for, while it waits.
  struct Wait {
    enum class Kind : u8 { barrier, collective, convergence };

    Kind kind = Kind::barrier;
    /// A barrier's number, or a `WarpOperation`.
    u8 which = 0;
    /// A barrier's count of threads, or a collective's mask of lanes.
    u32 members = 0;
    u64 value = 0;
    u64 selector = 0;
    u64 site = 0;
    /// Set by whoever ends the wait.
    u64 result = 0;
  };

  /// Throws if there is no memory.
  GpuThread();
  FERRY_NO_COPY(GpuThread);
  ~GpuThread();

  /// Discards the fiber's state. At the next switch to it, the fiber calls `Block::run_threads`.
  void reset(Block &owner, const Thread &model);

  u32 lane() const { return number % warp_size; }
  u64 site_or_caller(u64 site) const { return site != 0 ? site : call_site; }

  Block *block = nullptr;
  Wait wait;
  u32 polls = 0;
  u32 bad_accesses = 0;
  /// A bad access under a monitor reads or writes this buffer instead of its own address.
  alignas(32) std::array<u8, 32> discard{};

private:
  Range memory_;
  /// The native stack grows down from here, and local memory up.
  Address middle_;
};

} // namespace ferry::sim
