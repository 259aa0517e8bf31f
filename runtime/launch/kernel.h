#pragma once

#include "plugin/drivers/driver.h"

#include <atomic>

namespace ferry {

/// What the compiler recorded about a GPU kernel.
struct KernelTraits {
  enum class Mode : std::uint8_t {
    /// No OpenMP runtime: `ompx_bare`, and all kernels of the CPU device.
    bare,
    /// A team's main thread, in a warp of its own, runs the sequential parts. The loop goes over teams.
    generic,
    /// All threads run everything. The loop goes over the threads of all teams.
    spmd,
    /// Compiled as generic and then made SPMD: no extra warp, but the loop still goes over teams.
    generic_as_spmd,
    /// Each thread is a team of its own. Only Ferry's GPU-side runtime has this.
    solo,
  };

  Mode mode = Mode::bare;
  /// 0: no bound.
  std::uint32_t min_threads = 0, max_threads = 0;
  /// A teams reduction needs a buffer of partial results of `reduction_size` bytes: `reduction_slots` of them
  /// under LLVM's GPU-side runtime, and one for each block under Ferry's.
  std::uint32_t reduction_size = 0, reduction_slots = 0;
  /// The kernel was linked with Ferry's GPU-side runtime, and is launched by its contract.
  bool ferry_runtime = false;
  std::uint8_t style = 0;
};

/// Reads a `<kernel>_kernel_environment` variable, which a bare kernel may lack. Throws if it has an unknown
/// layout.
KernelTraits read_kernel_environment(Bytes environment, bool ferry_runtime);

struct Kernel {
  const char *name = nullptr;
  Function function;
  KernelTraits traits;
  bool unbounded_stack = false;
  /// The latest answer of `Context::resident_blocks`, in one word with the question.
  mutable std::atomic<std::uint64_t> occupancy{0};

  unsigned resident_blocks(Context &context, unsigned threads, std::uint32_t shared_bytes) const;
};

} // namespace ferry
