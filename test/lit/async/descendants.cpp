// A task ends when its body does, and a barrier waits for the target tasks that it has left behind.
// RUN: %run
#include "expect.h"

#include <initializer_list>
#include <sys/resource.h>

struct Box {
  int value;
  ~Box() { value = -1; }
};

static void end_before_child(int threads) {
  int x = 0;
  omp_event_handle_t arrived{};
#pragma omp parallel num_threads(threads)
#pragma omp single
  {
#pragma omp task shared(arrived, x)
    {
      omp_event_handle_t event{};
#pragma omp task detach(event) depend(out : x)
      {
      }
      arrived = event;
#pragma omp target nowait map(x) depend(inout : x)
      ++x;
    }
#pragma omp taskwait
    omp_fulfill_event(arrived);
  }
  EXPECT(x, 1);
}

static void wait_at_barriers(int threads) {
  enum { count = 40 };
  int results[count] = {};
  int *const each = results;
  int early = 0;
#pragma omp parallel num_threads(threads) reduction(+ : early)
  for (int round = 1; round <= 2; ++round) {
#pragma omp for nowait
    for (int index = 0; index < count; ++index) {
#pragma omp task
      {
        const Box box{round};
#pragma omp target nowait map(from : each[index : 1]) firstprivate(box)
        {
          for (volatile int left = 2000; left != 0; left = left - 1)
            continue;
          each[index] = box.value;
        }
      }
    }
    if (round == 2)
      break;
#pragma omp barrier
    for (const int result : results)
      early += result != 1;
#pragma omp barrier
  }
  EXPECT(early, 0);
  for (const int result : results)
    EXPECT(result, 2);
}

static long peak_kibibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

/// A link from each writer to each reader would take 250 MB.
static void stay_linear() {
  enum { count = 2000 };
  int x = 0;
  int wrong = 0;
  const long before = peak_kibibytes();
#pragma omp target data map(x)
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    omp_event_handle_t go{};
#pragma omp task detach(go) depend(out : x)
    {
    }
    for (int index = 0; index < count; ++index) {
#pragma omp target nowait map(always, from : x) depend(inout : x)
      ++x;
    }
    for (int index = 0; index < count; ++index) {
#pragma omp task depend(in : x)
#pragma omp atomic
      wrong += x != count;
    }
    omp_fulfill_event(go);
  }
  EXPECT(wrong, 0);
  EXPECT(peak_kibibytes() - before < 100000, true);
}

int main() {
  for (const int threads : {1, 2, 3}) {
    end_before_child(threads);
    wait_at_barriers(threads);
  }
  stay_linear();
  return failures != 0;
}
