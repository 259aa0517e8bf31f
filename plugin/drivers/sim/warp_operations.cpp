#include "plugin/drivers/sim/warp_operations.h"

namespace ferry::sim {
namespace {

/// The low bits of operand c bound the lanes that may be read. From bit 8 on it has the mask of the lane bits
/// that choose a segment of the warp.
u64 shuffle(GpuThread *const *warp, u32 lanes, int lane, WarpOperation operation) {
  const u64 selector = warp[lane]->wait.selector;
  const auto field = [selector](unsigned shift) {
    return static_cast<int>(selector >> shift & (warp_size - 1));
  };
  const int b = field(0);
  const int segment = field(40);
  const int first = lane & segment;
  const int bound = first | (field(32) & ~segment);
  const int source = operation == WarpOperation::shuffle_up          ? lane - b
                     : operation == WarpOperation::shuffle_down      ? lane + b
                     : operation == WarpOperation::shuffle_butterfly ? lane ^ b
                                                                     : first | (b & ~segment);
  if (operation == WarpOperation::shuffle_up ? source < bound : source > bound)
    return warp[lane]->wait.value;
  // PTX leaves the value undefined if the source lane takes no part.
  // As a conditional expression, GCC 14 would load from that lane all the same.
  constexpr u64 is_in_range = u64{1} << 32U;
  if ((lanes >> source & 1U) == 0)
    return is_in_range;
  return is_in_range | warp[source]->wait.value;
}

u32 combine(WarpOperation operation, u32 a, u32 b) {
  const bool is_less = static_cast<std::int32_t>(a) < static_cast<std::int32_t>(b);
  switch (operation) {
  case WarpOperation::sum: return a + b;
  case WarpOperation::signed_min: return is_less ? a : b;
  case WarpOperation::signed_max: return is_less ? b : a;
  case WarpOperation::unsigned_min: return std::min(a, b);
  case WarpOperation::unsigned_max: return std::max(a, b);
  case WarpOperation::bit_and: return a & b;
  case WarpOperation::bit_xor: return a ^ b;
  default: return a | b;
  }
}

u32 lanes_with(GpuThread *const *warp, u32 lanes, u64 value) {
  u32 found = 0;
  for_each_lane(lanes, [&](u32 lane) { found |= warp[lane]->wait.value == value ? 1U << lane : 0; });
  return found;
}

} // namespace

void carry_out_collective(GpuThread *const *warp, u32 lanes) {
  const GpuThread::Wait &first = warp[std::countr_zero(lanes)]->wait;
  const auto operation = static_cast<WarpOperation>(first.which);
  const auto give = [&](auto result_of) {
    for_each_lane(lanes, [&](u32 lane) { warp[lane]->wait.result = result_of(lane); });
  };
  const u64 members = u64{lanes} << 32U;
  switch (operation) {
  case WarpOperation::synchronize: return;
  case WarpOperation::shuffle_up:
  case WarpOperation::shuffle_down:
  case WarpOperation::shuffle_butterfly:
  case WarpOperation::shuffle_index:
    return give([&](u32 lane) { return shuffle(warp, lanes, static_cast<int>(lane), operation); });
  case WarpOperation::ballot:
    return give([&, votes = lanes_with(warp, lanes, 1)](u32) { return members | votes; });
  case WarpOperation::match:
    return give([&](u32 lane) { return members | lanes_with(warp, lanes, warp[lane]->wait.value); });
  default:
    u32 total = first.value;
    for_each_lane(lanes & (lanes - 1),
                  [&](u32 lane) { total = combine(operation, total, warp[lane]->wait.value); });
    give([&](u32) { return members | total; });
  }
}

} // namespace ferry::sim
