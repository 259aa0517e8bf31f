// The scenarios of `moved_waits.cpp` that leave the looking to another thread or to a caller.
#pragma once

#include "slow_kernels.h"

#include <pthread.h>
#include <sched.h>
#include <setjmp.h>

enum class Signal { atomic, volatile_flag, mutex, barrier };

// The other thread is waiting before the kernel starts, so that it looks as early as it may.
template <Signal signal> SCENARIO(release_thread) {
  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  int flag = 0;
  Word seen = 0;
#pragma omp parallel num_threads(2) firstprivate(x, cell)
  if (omp_get_thread_num() == 0) {
    pthread_mutex_lock(&mutex);
#pragma omp barrier
    if (x % 2 == 0) {
      WRITE_CELL(x);
    } else {
      WRITE_KEPT(x);
    }
    if constexpr (signal == Signal::atomic) {
      __atomic_store_n(&flag, 1, __ATOMIC_RELEASE);
    } else if constexpr (signal == Signal::volatile_flag) {
      *(volatile int *)&flag = 1;
    } else if constexpr (signal == Signal::mutex) {
      pthread_mutex_unlock(&mutex);
    } else {
#pragma omp barrier
    }
#pragma omp target
    tally[1] = x;
    if constexpr (signal != Signal::mutex)
      pthread_mutex_unlock(&mutex);
  } else {
#pragma omp barrier
    if constexpr (signal == Signal::mutex) {
      pthread_mutex_lock(&mutex);
      pthread_mutex_unlock(&mutex);
    } else if constexpr (signal == Signal::barrier) {
#pragma omp barrier
    } else {
      while (__atomic_load_n(&flag, __ATOMIC_ACQUIRE) == 0)
        sched_yield();
    }
    seen = x % 2 == 0 ? *cell : x % 4 == 1 ? fetch() : fetch_by_kernel();
  }
  FOLLOW_AND_RETURN(seen);
}

enum class Exit { by_throw, by_return, by_break, by_longjmp };
static jmp_buf landing;
static Word seen_after_break;

// Only the last kernel before the exit writes `slow(x)`.
template <Exit exit> [[gnu::noinline]] static void loop_until_exit(Word x, Word *cell, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    const Word left = x % 3 - round;
    WRITE_CELL(x + left);
    if (left != 0)
      continue;
    if constexpr (exit == Exit::by_throw)
      throw round;
    else if constexpr (exit == Exit::by_longjmp)
      longjmp(landing, 1);
    else if constexpr (exit == Exit::by_break)
      break;
    else
      return;
  }
  if constexpr (exit == Exit::by_break)
    seen_after_break = *cell;
  WRITE_CELL(0);
}

// A function that calls `setjmp` cannot be inlined.
template <Exit exit> [[gnu::noinline]] static Word read_after_exit(Word x, Word *cell) {
  try {
    if (exit != Exit::by_longjmp || setjmp(landing) == 0)
      loop_until_exit<exit>(x, cell, opaque(5));
  } catch (int) {
    return *cell;
  }
  return exit == Exit::by_break ? seen_after_break : *cell;
}

template <Exit exit> SCENARIO(leave_loop) { FOLLOW_AND_RETURN(read_after_exit<exit>(x, cell)); }
