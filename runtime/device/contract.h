// What Ferry's host runtime and its GPU-side runtime agree on. Compiled for both, so it uses no library.
#pragma once

/// An image that defines this variable has Ferry's GPU-side runtime. The number is the contract's version.
#define FERRY_DEVICE_RUNTIME_MARK __ferry_device_runtime_1

namespace ferry::contract {

constexpr const char *mark_prefix = "__ferry_device_runtime_", *mark = "__ferry_device_runtime_1";

/// An image that defines this variable has code that flang compiled.
constexpr const char *fortran_mark = "__ferry_fortran";

/// How a kernel's threads share its work.
enum class Mode : unsigned {
  /// All threads run everything, each with its own copy of the team's variables.
  spmd,
  /// A team's main thread runs the sequential parts, and hands parallel regions to the other warps.
  generic,
  /// Compiled as generic, and then guarded by the optimiser so that all threads can run it.
  guarded,
  /// Every thread is a team of its own. For kernels that flang means to run like guarded ones, but does
  /// not guard: the threads of a block would each repeat the team's stores.
  solo,
};

/// A pass writes this in place of the number of reduction slots, which the optimiser leaves alone.
constexpr int solo_mark = -1;

/// The mode of a kernel environment.
constexpr Mode mode_of(unsigned char execution_mode, int reduction_slots) {
  constexpr unsigned char generic_bit = 1, spmd_bit = 2;
  if ((execution_mode & spmd_bit) == 0) return Mode::generic;
  if ((execution_mode & generic_bit) == 0) return Mode::spmd;
  return reduction_slots == solo_mark ? Mode::solo : Mode::guarded;
}

/// A team of a combined loop gets consecutive iterations if its threads have at most this many each.
constexpr unsigned most_tile_rounds = 4;

/// A kernel's *style* is its mode and whether it has a teams reduction. The host puts it in the low bits of
/// the dynamic shared memory size. Any function can read that from a register, and, as it never changes,
/// the compiler folds every test of it once the kernel's entry has compared it with a constant.
constexpr unsigned style_modulus = 8, style_mode_mask = 3, style_reduces = 4;

constexpr unsigned style_of(Mode mode, bool reduces) {
  return static_cast<unsigned>(mode) | (reduces ? style_reduces : 0);
}

/// The hidden kernel argument of a teams reduction. The partial results follow it, one for each block.
/// Counters are 0 between kernels. It starts like LLVM's, so that one scratch serves both runtimes.
struct alignas(256) ReductionScratch {
  static constexpr unsigned max_groups = 1019;

  unsigned llvm_counters[2]; // NOLINT(modernize-avoid-c-arrays)
  void *partial_results;
  unsigned finished_groups;
  unsigned finished_blocks[max_groups]; // NOLINT(modernize-avoid-c-arrays)
};

/// `__omp_rtl_device_environment`, which the host fills when it loads an image. LLVM's runtime reads it too.
struct DeviceEnvironment {
  unsigned debug_kind, device_count, device_number, dynamic_shared_bytes;
  unsigned long clock_rate;
  /// Pairs of a function's host and device address, sorted.
  unsigned long indirect_table, indirect_table_size;
  unsigned long resident_warps;
};

} // namespace ferry::contract
