#pragma once

#include "include/contract/free_loops.h"
#include "include/contract/preloads.h"
#include "plugin/drivers/driver.h"

#include <atomic>
#include <vector>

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
    /// All threads run everything, but the loop goes over teams.
    spmd_over_teams,
    /// Each thread is a team of its own. Only Ferry's GPU-side runtime has this.
    solo,
  };

  Mode mode = Mode::bare;
  /// 0: no bound.
  std::uint32_t min_threads = 0;
  std::uint32_t max_threads = 0;
  /// A teams reduction needs a buffer of partial results of `reduction_size` bytes: `reduction_slots` of them
  /// under LLVM's GPU-side runtime, and one for each block under Ferry's.
  std::uint32_t reduction_size = 0;
  std::uint32_t reduction_slots = 0;
  /// The kernel was linked with Ferry's GPU-side runtime, and is launched by its contract.
  bool ferry_runtime = false;
  /// As in `contract::KernelFacts`.
  std::uint32_t team_heap_size = 0;
  contract::Lanes lanes = contract::Lanes::none;
  std::uint32_t lane_share = 0;
  bool has_heap_variables = false;
  bool has_only_concurrent_loops = false;
  bool ignores_counts = false;
  bool reads_team_number = false;
  bool is_silent = false;
  unsigned confinement = 0;
  /// A specialized version may be for one size of block, or for a grid with a thread for each iteration.
  bool has_fixed_block_size = false;
  bool needs_thread_per_iteration = false;
};

/// Reads the compiler's `<kernel>_kernel_environment` variable, which a bare kernel may lack. Throws if the
/// variable has an unknown layout.
KernelTraits read_kernel_environment(Bytes environment);
/// Reads a `contract::KernelFacts`, which a kernel of Ferry's GPU-side runtime has in its place.
KernelTraits read_kernel_facts(Bytes variable);

class Messages;
class Assumptions;
struct Entry;
struct SpecializedKernel;

struct Kernel {
  const char *name = nullptr;
  Function function;
  KernelTraits traits;
  /// The messages of the kernel's image.
  Messages *messages = nullptr;
  /// Each is null if the kernel has no such version.
  const SpecializedKernel *specialized = nullptr;
  const SpecializedKernel *preloaded = nullptr;
  /// As in include/contract/preloads.h. A parameter beyond the uses counts as captured.
  std::vector<contract::ParameterUse> parameter_uses;
  std::vector<contract::Preload> preloads;
  std::vector<Entry *> preloaded_variables;
  /// As in `contract::result_parameters_suffix`.
  std::vector<unsigned> result_parameters;
  /// Null unless a launch can compute how many iterations the lanes of this version share.
  const Assumptions *lane_count = nullptr;
  /// Caches the latest result of `Context::resident_blocks`, in one word with its arguments.
  mutable std::atomic<std::uint64_t> occupancy{0};

  unsigned resident_blocks(Context &context, unsigned threads, std::uint32_t shared_bytes) const;
};

} // namespace ferry
