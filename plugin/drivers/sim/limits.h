// The limits of the GPU that is simulated: an H100 SXM.
#pragma once

#include "plugin/drivers/sim/interface.h"

namespace ferry::sim::limits {

constexpr u32 compute_capability = 90;
constexpr u64 memory = u64{80} << 30U;

constexpr u32 multiprocessors = 132;
constexpr u32 threads_per_multiprocessor = 2048;
constexpr u32 blocks_per_multiprocessor = 32;
/// Each quarter of a multiprocessor has its own registers, and gives them to a warp in steps.
constexpr u32 quarters = 4;
constexpr u32 registers_per_quarter = 16384;
constexpr u32 register_step = 256;
/// A block's shared memory, with its `reserved_shared_bytes`, is rounded up to a multiple of `shared_step`.
constexpr u32 shared_per_multiprocessor = 228 * 1024;
constexpr u32 shared_step = 128;

constexpr u32 threads_per_block = 1024;
constexpr u32 barriers_per_block = 16;
constexpr std::array<u32, 3> block_size{1024, 1024, 64};
constexpr std::array<u32, 3> grid_size{INT32_MAX, 65535, 65535};
constexpr u32 shared_per_block = shared_per_multiprocessor - reserved_shared_bytes;

/// The most that the driver lets a thread's stack be raised to.
constexpr u32 largest_stack = 512 * 1024;

} // namespace ferry::sim::limits
