// LLVM's extensions: dynamic shared memory, and the `ompx_` routines that use the grid directly, as in CUDA.
#include "runtime/gpu/gpu.h"

// NOLINTNEXTLINE(modernize-avoid-c-arrays)
extern FERRY_SHARED unsigned char ferry_dynamic_shared[] __attribute__((aligned(16)));

namespace ferry::device {
namespace {

FERRY_INLINE i32 along(i32 dimension, i32 x, i32 y, i32 z) {
  return dimension == 0 ? x : dimension == 1 ? y : z;
}

} // namespace

FERRY_HOT_ENTRY void *__kmpc_get_dynamic_shared() { return generic_pointer(&ferry_dynamic_shared[0]); }
FERRY_HOT_ENTRY void *llvm_omp_get_dynamic_shared() { return __kmpc_get_dynamic_shared(); }
FERRY_HOT_ENTRY void *llvm_omp_target_dynamic_shared_alloc() { return __kmpc_get_dynamic_shared(); }

#define FERRY_GRID_QUERY(name, special_register)                                                             \
  FERRY_HOT_ENTRY i32 name(i32 dimension) {                                                                  \
    return along(dimension, __nvvm_read_ptx_sreg_##special_register##_x(),                                   \
                 __nvvm_read_ptx_sreg_##special_register##_y(),                                              \
                 __nvvm_read_ptx_sreg_##special_register##_z());                                             \
  }

FERRY_GRID_QUERY(ompx_thread_id, tid)
FERRY_GRID_QUERY(ompx_block_dim, ntid)
FERRY_GRID_QUERY(ompx_block_id, ctaid)
FERRY_GRID_QUERY(ompx_grid_dim, nctaid)

// A barrier orders the block's memory accesses, whichever ordering is asked for.
FERRY_HOT_ENTRY void ompx_sync_block(i32) { aligned_block_barrier(); }
FERRY_HOT_ENTRY void ompx_sync_block_acq_rel() { aligned_block_barrier(); }
FERRY_HOT_ENTRY void ompx_sync_block_divergent(i32) { block_barrier(); }

FERRY_HOT_ENTRY u64 ompx_ballot_sync(u64 mask, i32 vote) {
  return __nvvm_vote_ballot_sync(static_cast<u32>(mask), vote != 0);
}

FERRY_HOT_ENTRY i32 ompx_shfl_down_sync_i(u64 mask, i32 value, u32 offset, i32 width) {
  const u32 segments = (warp_size - width) << 8U | (warp_size - 1);
  return __nvvm_shfl_sync_down_i32(static_cast<u32>(mask), value, static_cast<i32>(offset),
                                   static_cast<i32>(segments));
}

FERRY_HOT_ENTRY i64 ompx_shfl_down_sync_l(u64 mask, i64 value, u32 offset, i32 width) {
  return by_halves(value, [=](i32 half) { return ompx_shfl_down_sync_i(mask, half, offset, width); });
}

FERRY_HOT_ENTRY float ompx_shfl_down_sync_f(u64 mask, float value, u32 offset, i32 width) {
  return __builtin_bit_cast(float,
                            ompx_shfl_down_sync_i(mask, __builtin_bit_cast(i32, value), offset, width));
}

FERRY_HOT_ENTRY double ompx_shfl_down_sync_d(u64 mask, double value, u32 offset, i32 width) {
  return __builtin_bit_cast(double,
                            ompx_shfl_down_sync_l(mask, __builtin_bit_cast(i64, value), offset, width));
}

} // namespace ferry::device
