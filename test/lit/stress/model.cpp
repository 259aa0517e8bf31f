// Random maps, updates, attachments, launches and frees, blocking and deferred, against a model of OpenMP's
// rules. The arguments are the seed, the number of threads, and the operations of each.
// RUN: env FERRY_CPU_JITTER=1 %run 1 1 3000 2>&1 | %check
// RUN: env FERRY_CPU_JITTER=2 FERRY_STAGING_SIZE=1M FERRY_POOL_LIMIT=0 %run 2 4 800 2>&1 | %check
// CHECK: all bytes agree
#include "dice.h"

using Byte = unsigned char;

static Byte table[251];

struct Section {
  size_t at, size;
};

// An array, and what OpenMP says its host and device copies hold.
struct Array {
  Byte *data, *host, *device;
  size_t size;
  Section mapped;
  int count;

  void create(Dice &dice) {
    // Mostly small, and now and then past each threshold between ways of copying.
    size = 1 + dice.below(dice.below(40) == 0 ? 1500000 : dice.below(8) == 0 ? 200000 : 3000);
    data = (Byte *)calloc(size, 1), host = (Byte *)calloc(size, 1), device = (Byte *)calloc(size, 1);
    count = 0;
  }
  void destroy() { free(data), free(host), free(device); }

  // A mapping cannot be extended.
  Section pick(Dice &dice) const {
    const Section room = count != 0 ? mapped : Section{0, size};
    if (dice.below(3) == 0)
      return room;
    const size_t at = dice.below(room.size);
    return {room.at + at, 1 + dice.below(room.size - at)};
  }
  void up(Section s) { memcpy(device + s.at, host + s.at, s.size); }
  void down(Section s) { memcpy(host + s.at, device + s.at, s.size); }
  void enter(Section s, bool always) {
    if (count++ == 0)
      mapped = s;
    if (count == 1 || always)
      up(s);
  }
  void leave(Section s, bool from, bool always) {
    if (count != 0 && (--count == 0 || always) && from)
      down(s);
  }
  void compute(Section s, Byte salt) {
    for (size_t i = s.at; i < s.at + s.size; ++i)
      device[i] = device[i] * 3 + salt + table[i % sizeof table];
  }
};

struct Holder {
  int salt;
  Byte *pointer;
};

// In these, `a` is a reference: clang 22 reads a section's base pointer only when a deferred construct runs.
#define PRAGMA(text) _Pragma(#text)
#define EITHER(directive, ...)                                                                               \
  if (deferred) {                                                                                            \
    PRAGMA(omp directive nowait depend(inout : a[0])) __VA_ARGS__                                            \
  } else {                                                                                                   \
    PRAGMA(omp directive depend(inout : a[0])) __VA_ARGS__                                                   \
  }
#define KERNEL(maps)                                                                                         \
  EITHER(target teams distribute parallel for map(to : table) maps, for (size_t i = at; i < at + n; ++i) a[i] = a[i] * 3 + salt + table[i % sizeof table];)

static void verify(const Array &array, uint64_t step) {
#pragma omp taskwait
  const bool present = is_present(array.data + (array.count != 0 ? array.mapped.at : 0));
  if (present == (array.count != 0) && memcmp(array.data, array.host, array.size) == 0)
    return;
  printf("ferry: an array of %zu bytes differs from the model at step %lu\n", array.size, step);
  abort();
}

static void launch(Array &array, Dice &dice, Section s, bool deferred) {
  Byte *const &a = array.data;
  const Byte salt = dice.below(256);
  const size_t at = s.at, n = s.size, kind = dice.below(3);
  if (kind == 0) {
    KERNEL(map(tofrom : a [at:n]))
  } else if (kind == 1) {
    KERNEL(map(always, tofrom : a [at:n]))
  } else {
    KERNEL(map(to : a [at:n]))
  }
  array.enter(s, kind == 1);
  array.compute(s, salt);
  array.leave(s, kind != 2, kind == 1);
}

static void launch_through_pointer(Array &array, Dice &dice, Section s) {
  Holder holder{(int)dice.below(256), array.data};
  const size_t at = s.at, n = s.size;
#pragma omp target teams distribute parallel for map(to : table) map(holder, holder.pointer[at : n])         \
    depend(inout : array.data[0])
  for (size_t i = at; i < at + n; ++i)
    holder.pointer[i] = holder.pointer[i] * 3 + holder.salt + table[i % sizeof table];
  if (holder.pointer != array.data)
    abort();
  array.enter(s, false);
  array.compute(s, holder.salt);
  array.leave(s, true, false);
}

// Moves a section's host bytes to its start, by way of an allocation.
static void round_trip(Array &array, Section s) {
  void *memory = omp_target_alloc(s.size, DEVICE);
  upload(memory, array.data + s.at, s.size);
  download(array.data, memory, s.size);
  omp_target_free(memory, DEVICE);
  memmove(array.host, array.host + s.at, s.size);
}

static void take_step(Array &array, Dice &dice, uint64_t step) {
  const Section s = array.pick(dice);
  Byte *const &a = array.data;
  const size_t at = s.at, n = s.size;
  const bool deferred = dice.below(2) == 0;
  switch (dice.below(14)) {
  case 0:
  case 1: EITHER(target enter data map(to : a [at:n])) return array.enter(s, false);
  case 2: EITHER(target exit data map(from : a [at:n])) return array.leave(s, true, false);
  case 3: EITHER(target exit data map(always, from : a [at:n])) return array.leave(s, true, true);
  case 4: EITHER(target exit data map(release : a [at:n])) return array.leave(s, false, false);
  case 5: EITHER(target update to(a [at:n])) return array.count != 0 ? array.up(s) : void();
  case 6: EITHER(target update from(a [at:n])) return array.count != 0 ? array.down(s) : void();
  case 7:
  case 8:
  case 9: return launch(array, dice, s, deferred);
  case 10: return launch_through_pointer(array, dice, s);
  case 11:
    verify(array, step);
    for (size_t i = at; i < at + n; ++i)
      a[i] = array.host[i] = i + step;
    return;
  case 12: return verify(array, step), round_trip(array, s);
  default:
    if (dice.below(4) != 0)
      return;
    EITHER(target exit data map(delete : a [at:n]))
    array.count = 0;
    verify(array, step);
    array.destroy();
    array.create(dice);
  }
}

int main(int argc, char **argv) {
  if (argc != 4)
    return 2;
  const uint64_t seed = atol(argv[1]), steps = atol(argv[3]);
  for (size_t i = 0; i < sizeof table; ++i)
    table[i] = i * i;
#pragma omp parallel num_threads(atoi(argv[2]))
  {
    Dice dice{seed * 1000 + omp_get_thread_num()};
    Array arrays[6];
    for (Array &array : arrays)
      array.create(dice);
    for (uint64_t step = 0; step < steps; ++step)
      take_step(arrays[dice.below(COUNT(arrays))], dice, step);
    for (Array &array : arrays) {
      verify(array, steps);
      const Section s = array.count != 0 ? array.mapped : Section{0, 1};
      while (array.count != 0) {
        Byte *const &a = array.data;
#pragma omp target exit data map(from : a[s.at : s.size])
        array.leave(s, true, false);
      }
      verify(array, steps);
      array.destroy();
    }
  }
  puts(is_present(table) ? "ferry: the table is still mapped" : "all bytes agree");
}
