// What the kinds of loop have in common.
#pragma once

#include "runtime/gpu/gpu.h"

namespace ferry::device {

using enum pass_interface::Schedule;

/// Drops the passes' flags, and the monotonic and nonmonotonic bits: every schedule here is monotonic.
FERRY_INLINE u32 plain_schedule(i32 schedule) { return static_cast<u32>(schedule) & 0xffU; }

template <class Size> struct Share {
  Size offset;
  Size size;
};

/// The iterations of thread or team `number` of `count`, if each gets one block of nearly equal size.
template <class Size> FERRY_INLINE Share<Size> even_share(Size total, u32 number, u32 count) {
  const Size least = total / count;
  const Size larger = total % count;
  return {number * least + min(Size{number}, larger), least + (number < larger ? 1 : 0)};
}

/// Defines an entry point for each type of loop counter, with the compilers' suffixes.
#define FERRY_FOR_EACH_COUNTER(define)                                                                       \
  define(4, i32, i32) define(4u, u32, i32) define(8, i64, i64) define(8u, u64, i64)

} // namespace ferry::device
