// Statically scheduled loops in flang's form: the runtime calls the body for iterations 0 to count - 1.
// A chunk of 0 is the runtime's choice.
#include "runtime/device/barrier.h"
#include "runtime/device/schedule.h"

namespace ferry::device {
namespace {

/// Visits the chunks of [begin, end) that belong to thread or team `number` of `count`. The arithmetic has 64
/// bits for any type of counter, so that a step past the end cannot wrap.
template <class Visit>
FERRY_INLINE void for_my_chunks(u64 begin, u64 end, u64 number, u64 count, u64 chunk, Visit visit) {
  for (u64 first = begin + number * chunk; first < end; first += count * chunk)
    visit(first, min(first + chunk, end));
}

template <class Counter> struct Loop {
  void (*body)(Counter, void *);
  void *context;

  FERRY_INLINE void run(u64 begin, u64 end, u64 number, u64 count, u64 chunk) const {
    if (chunk <= 1) {
      for (u64 index = begin + number; index < end; index += count)
        body(static_cast<Counter>(index), context);
      return;
    }
    for_my_chunks(begin, end, number, count, chunk,
                  [this](u64 first, u64 stop) __attribute__((always_inline)) {
                    for (u64 index = first; index < stop; ++index) body(static_cast<Counter>(index), context);
                  });
  }

  FERRY_INLINE void run_on_team(u64 count, u64 chunk) const {
    run(0, count, thread_number(), team_size(), chunk);
    // Flang emits no barrier after the loop, with or without `nowait`.
    team_barrier();
  }

  FERRY_INLINE void run_on_league(u64 count, u64 team_chunk, u64 thread_chunk) const {
    const u64 number = thread_number(), size = team_size();
    if (team_chunk == 0)
      return run(0, count, team_number() * size + number, team_count() * size, thread_chunk);
    for_my_chunks(0, count, team_number(), team_count(), team_chunk,
                  [&](u64 first, u64 stop)
                      __attribute__((always_inline)) { run(first, stop, number, size, thread_chunk); });
  }
};

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FERRY_CALLBACK_LOOPS(suffix, Counter, Step)                                                          \
  FERRY_HOT_ENTRY void __kmpc_for_static_loop_##suffix(                                                      \
      Location *, void (*body)(Counter, void *), void *context, Counter count, Counter, Counter chunk, u8) { \
    Loop<Counter>{body, context}.run_on_team(count, chunk);                                                  \
  }                                                                                                          \
  FERRY_HOT_ENTRY void __kmpc_distribute_static_loop_##suffix(                                               \
      Location *, void (*body)(Counter, void *), void *context, Counter count, Counter chunk, u8) {          \
    Loop<Counter>{body, context}.run(0, count, team_number(), team_count(), chunk);                          \
  }                                                                                                          \
  FERRY_HOT_ENTRY void __kmpc_distribute_for_static_loop_##suffix(                                           \
      Location *, void (*body)(Counter, void *), void *context, Counter count, Counter, Counter team_chunk,  \
      Counter thread_chunk, u8) {                                                                            \
    Loop<Counter>{body, context}.run_on_league(count, team_chunk, thread_chunk);                             \
  }
// NOLINTEND(bugprone-macro-parentheses)
FERRY_FOR_EACH_COUNTER(FERRY_CALLBACK_LOOPS)

} // namespace ferry::device
