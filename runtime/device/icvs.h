// The control variables that device code can set. A thread stores a copy only once it has changed one.
#pragma once

#include "runtime/device/state.h"

namespace ferry::device {

struct Icvs {
  /// `omp_sched_t`'s values.
  enum Kind : u8 { static_kind = 1, dynamic_kind, guided_kind, auto_kind };

  u64 threads : 11 = max_block_size;
  u64 kind : 3 = static_kind;
  u64 monotonic : 1 = 0;
  u64 max_active_levels : 1 = 1;
  u64 default_device : 16 = 0;
  /// 0 is the kind's default.
  u64 chunk : 32 = 1;

  FERRY_INLINE static Icvs current() {
    const State state = State::current();
    if (state.has(State::has_icvs)) return __builtin_bit_cast(Icvs, u64{thread_icvs[thread_in_block()]});
    if (state.has(State::has_main_threads_icvs))
      return __builtin_bit_cast(Icvs, u64{thread_icvs[main_thread()]});
    return {};
  }

  FERRY_INLINE void store() const {
    const State state = State::current();
    thread_icvs[thread_in_block()] = __builtin_bit_cast(u64, *this);
    if (state.level() == 0) requested_threads = max_active_levels != 0 ? threads : 1;
    state.with(State::has_icvs).store();
  }
};

} // namespace ferry::device
