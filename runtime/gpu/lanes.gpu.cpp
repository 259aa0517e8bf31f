// The lanes of a solo kernel's team, which share its free loops. See include/contract/free_loops.h.
#include "runtime/gpu/state.h"

namespace ferry::device {

/// Written by each warp's first thread, and read by all between two barriers.
FERRY_TEAM_VARIABLE u64 warp_totals[contract::most_lanes / warp_size]; // NOLINT(modernize-avoid-c-arrays)

namespace {

using contract::LaneOperator;
using contract::NumberKind;

/// The threads of the caller's warp that are in its team.
FERRY_INLINE u32 team_mask() {
  const u32 lanes = state().lanes;
  return lanes >= warp_size ? ~0U : ((1U << lanes) - 1) << (thread_in_block() % warp_size & ~(lanes - 1));
}

template <class Number> FERRY_INLINE Number apply(LaneOperator operation, Number left, Number right) {
  if (operation == LaneOperator::add)
    return left + right;
  if (operation == LaneOperator::multiply)
    return left * right;
  return operation == LaneOperator::minimum ? min(left, right) : max(left, right);
}

FERRY_INLINE u64 combine(LaneOperator operation, NumberKind kind, u64 left, u64 right) {
  const auto as_float = [](u64 bits) __attribute__((always_inline)) {
    return __builtin_bit_cast(float, static_cast<u32>(bits));
  };
  if (kind == NumberKind::single_precision)
    return __builtin_bit_cast(u32, apply(operation, as_float(left), as_float(right)));
  if (kind == NumberKind::double_precision)
    return __builtin_bit_cast(
        u64, apply(operation, __builtin_bit_cast(double, left), __builtin_bit_cast(double, right)));
  switch (operation) {
  case LaneOperator::bit_and: return left & right;
  case LaneOperator::bit_or: return left | right;
  case LaneOperator::bit_xor: return left ^ right;
  case LaneOperator::minimum:
  case LaneOperator::maximum:
    if (kind == NumberKind::signed_integer)
      return apply(operation, static_cast<i64>(left), static_cast<i64>(right));
    [[fallthrough]];
  default: return apply(operation, left, right);
  }
}

FERRY_INLINE u64 read_thread(u64 value, u32 thread_in_warp) {
  return by_halves(static_cast<i64>(value), [thread_in_warp](i32 half) __attribute__((always_inline)) {
    return __nvvm_shfl_sync_idx_i32(team_mask(), half, static_cast<i32>(thread_in_warp), warp_size - 1);
  });
}

} // namespace

/// Returns false to the threads at the grid's end that make no whole team.
FERRY_HOT_ENTRY bool __ferry_begin_lanes(u64 lanes) {
  state().lanes = lanes;
  return team_number() < team_count();
}

FERRY_HOT_ENTRY u32 __ferry_lane_count() { return state().lanes; }
FERRY_HOT_ENTRY u32 __ferry_lane() { return thread_in_grid() - team_number() * state().lanes; }

FERRY_HOT_ENTRY void __ferry_lane_barrier() {
  if (state().lanes > warp_size)
    block_barrier();
  else
    __nvvm_bar_warp_sync(team_mask());
}

/// All the lanes get the same bits, so that they go on to take the same branches.
FERRY_HOT_ENTRY u64 __ferry_combine_lanes(u64 value, LaneOperator operation, NumberKind kind) {
  const u32 lanes = state().lanes;
  const u32 in_warp = min(lanes, warp_size);
  const u32 own = thread_in_block() % warp_size;
#pragma nounroll
  for (u32 offset = in_warp / 2; offset != 0; offset /= 2)
    value = combine(operation, kind, value, read_thread(value, own ^ offset));
  if (lanes <= warp_size)
    return read_thread(value, own & ~(lanes - 1));
  block_barrier();
  if (own == 0)
    warp_totals[thread_in_block() / warp_size] = value;
  block_barrier();
  value = warp_totals[0];
#pragma nounroll
  for (u32 warp = 1; warp < lanes / warp_size; ++warp)
    value = combine(operation, kind, value, warp_totals[warp]);
  return value;
}

} // namespace ferry::device
