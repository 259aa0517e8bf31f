// Random graphs of host and target tasks on all devices give what the same steps give one after another.
// The arguments are the seed, the number of threads, and the steps of each.
// RUN: env FERRY_CPU_DEVICES=2 FERRY_CPU_JITTER=1 %run 1 1 1500 2>&1 | %check
// RUN: env FERRY_CPU_DEVICES=2 FERRY_CPU_JITTER=2 FERRY_RUN_AHEAD=on LIBOMP_USE_HIDDEN_HELPER_TASK=0 %run 2 3 500 2>&1 | %check
// With cancellation on, target tasks take the general path.
// RUN: env FERRY_CPU_DEVICES=2 FERRY_CPU_JITTER=3 FERRY_RUN_AHEAD=on OMP_CANCELLATION=true %run 3 2 300 2>&1 | %check
// RUN: env FERRY_CPU_JITTER=4 LIBOMP_USE_HIDDEN_HELPER_TASK=0 OMP_CANCELLATION=true %run 4 2 300 2>&1 | %check
// CHECK: all words agree
#include "dice.h"

using Word = unsigned;
constexpr int most_devices = 2;

extern "C" void *llvm_omp_target_alloc_host(size_t size, int device);

#pragma omp begin declare target
static void mix(Word *to, size_t n, const Word *from, size_t m, Word salt) {
  for (size_t i = 0; i < n; ++i)
    to[i] = to[i] * 5 + from[i % m] + salt;
}
#pragma omp end declare target

// An array, and what its copies hold if each step runs when it is created.
struct Array {
  Word *data, *host, *copies[most_devices];
  size_t size;
  int counts[most_devices];

  // The two sizes of pinned memory go different ways.
  void create(Dice &dice, int number) {
    size = number == 0 ? 40000 : number == 1 ? 9000 : 1 + dice.below(300);
    data = (Word *)(number == 1 || number == 2 ? llvm_omp_target_alloc_host(bytes(), 0) : malloc(bytes()));
    memset(data, 0, bytes());
    host = (Word *)calloc(bytes(), 1);
    for (int device = 0; device < most_devices; ++device)
      copies[device] = (Word *)calloc(bytes(), 1), counts[device] = 0;
  }
  size_t bytes() const { return size * sizeof(Word); }
  void up(int device) { memcpy(copies[device], host, bytes()); }
  void down(int device) { memcpy(host, copies[device], bytes()); }
  void update_host(int device) {
    if (counts[device] != 0)
      down(device);
  }
  void enter(int device) {
    if (counts[device]++ == 0)
      up(device);
  }
  void leave(int device, bool from) {
    if (counts[device] != 0 && --counts[device] == 0 && from)
      down(device);
  }
};

// In these, `a` and `b` are references: clang 22 reads a section's base pointer only when a deferred
// construct runs.
#define PRAGMA(text) _Pragma(#text)
#define EITHER(directive, ...)                                                                               \
  if (deferred) {                                                                                            \
    PRAGMA(omp directive device(d) nowait) __VA_ARGS__                                                       \
  } else {                                                                                                   \
    PRAGMA(omp directive device(d)) __VA_ARGS__                                                              \
  }

static void verify(const Array &array, uint64_t step) {
  Word *const &a = array.data;
#pragma omp taskwait depend(inout : a[0])
  bool agrees = memcmp(a, array.host, array.bytes()) == 0;
  for (int device = 0; device < omp_get_num_devices() && device < most_devices; ++device)
    agrees = agrees && omp_target_is_present(a, device) == (array.counts[device] != 0);
  if (agrees)
    return;
  printf("ferry: an array of %zu words differs from the model at step %lu\n", array.size, step);
  abort();
}

static void take_step(Array &written, Array &read, Dice &dice, uint64_t step) {
  Word *const &a = written.data, *const &b = read.data;
  const size_t n = written.size, m = read.size;
  const Word salt = dice.below(1000);
  const int d = dice.below(4) == 0 && omp_get_num_devices() > 1;
  const bool deferred = dice.below(6) != 0;
  switch (dice.below(20)) {
  case 0:
  case 1:
    if (written.counts[d] == 2)
      return;
    EITHER(target enter data map(to : a [0:n]) depend(inout : a[0])) return written.enter(d);
  case 2: EITHER(target exit data map(from : a [0:n]) depend(inout : a[0])) return written.leave(d, true);
  case 3: EITHER(target update to(a [0:n]) depend(inout : a[0])) return written.up(d);
  case 4:
  case 5: EITHER(target update from(a [0:n]) depend(inout : a[0])) return written.update_host(d);
  case 6:
  case 7: {
    Word *to = a, *from = b;
#pragma omp task depend(inout : a[0]) depend(in : b[0]) if (deferred)
    mix(to, n, from, m, salt);
    return mix(written.host, n, read.host, m, salt);
  }
  case 8: return dice.below(3) == 0 ? verify(written, step) : void();
  case 9:
    if (dice.below(10) == 0) {
#pragma omp taskwait
    }
    return;
  default:
    EITHER(target map(a [0:n]) map(to : b [0:m]) depend(inout : a[0]) depend(in : b[0]),
           mix(a, n, b, m, salt);)
    written.enter(d), read.enter(d);
    mix(written.copies[d], n, read.copies[d], m, salt);
    written.leave(d, true), read.leave(d, false);
  }
}

static void run_graph(uint64_t seed, uint64_t steps) {
  Dice dice{seed};
  Array arrays[7];
  for (int number = 0; number < COUNT(arrays); ++number)
    arrays[number].create(dice, number);
  for (uint64_t step = 0; step < steps; ++step) {
    // The large arrays are seldom written, as one thread of the device does that.
    const size_t written = dice.below(12) == 0 ? dice.below(2) : 2 + dice.below(COUNT(arrays) - 2);
    take_step(arrays[written], arrays[(written + 1 + dice.below(COUNT(arrays) - 1)) % COUNT(arrays)], dice,
              step);
  }
  for (Array &array : arrays) {
    Word *const &a = array.data;
    for (int d = 0; d < most_devices; ++d)
      for (; array.counts[d] != 0; array.leave(d, true)) {
#pragma omp target exit data map(from : a[0 : array.size]) device(d) nowait depend(inout : a[0])
      }
    verify(array, steps);
  }
}

int main(int argc, char **argv) {
  if (argc != 4)
    return 2;
  const uint64_t seed = atol(argv[1]) * 1000, steps = atol(argv[3]);
  // Serial code, implicit tasks and explicit ones are each a different kind of parent.
  if (atoi(argv[2]) == 1)
    return run_graph(seed, steps), puts("all words agree"), 0;
#pragma omp parallel num_threads(atoi(argv[2]))
  if (const int thread = omp_get_thread_num(); thread != 0) {
    run_graph(seed + thread, steps);
  } else {
#pragma omp task
    run_graph(seed, steps);
  }
  puts("all words agree");
}
