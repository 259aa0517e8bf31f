// CUDA's `malloc` serialises the threads that call it, so kernels take their blocks from a pool of the
// device's, as far as it lasts. The host provides it, and runtime/gpu/block_pool.gpu.cpp manages it.
// GPU code compiles this file too, so it uses no library.
#pragma once

namespace ferry::contract {

/// The blocks follow this head. The host sets `size`, and all else to 0.
struct alignas(16) BlockPool {
  /// About as many as the threads that a GPU runs at a time.
  static constexpr unsigned list_count = 1U << 18U;

  /// Of the whole pool, and of its blocks so far.
  unsigned long size;
  unsigned long used;
  /// Each is a list of blocks, which only grows. A block is known by its distance from the head, in units of
  /// 16 bytes.
  unsigned lists[list_count]; // NOLINT(modernize-avoid-c-arrays): GPU code has no library.
};

/// An image's pointer to the pool. While it is null, all blocks are CUDA's.
constexpr const char *block_pool_name = "__ferry_block_pool";

} // namespace ferry::contract
