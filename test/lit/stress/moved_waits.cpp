// A blocking construct may return before its kernel is over only where the host cannot tell. Each scenario
// starts a slow kernel, runs host code, and must come by `slow(x)`. It runs in straight lines and in loops.
// The optional arguments are the seed and the number of steps.
// UNSUPPORTED: remote, sanitizer
// RUN: env FERRY_CPU_DEVICES=2 %run 2>&1 | %check
// RUN: env FERRY_CPU_DEVICES=2 FERRY_CPU_JITTER=1 %run 2 500 2>&1 | %check
// CHECK: all words agree
#include "handover_scenarios.h"
#include "slow_kernels.h"

#include <sys/mman.h>
#include <unistd.h>
#include <utility>

SCENARIO(read_directly) {
  WRITE_CELL(x);
  FOLLOW_AND_RETURN(*cell);
}

SCENARIO(read_through_link) {
#pragma omp target map(to : links)
  *links[0] = slow(x);
  FOLLOW_AND_RETURN(*cell);
}

[[gnu::noinline]] static Word load(const Word *place) { return *place; }

SCENARIO(read_in_callee) {
  WRITE_CELL(x);
  FOLLOW_AND_RETURN(load(cell));
}

// The callee has no argument that would give it away.
[[gnu::noinline]] static Word load_link() { return *links[0]; }
static Word (*volatile hidden_load)() = load_link;

SCENARIO(read_in_callee_by_global) {
  WRITE_CELL(x);
  FOLLOW_AND_RETURN(load_link());
}

SCENARIO(read_in_unknown_callee) {
  Word (*const callee)() = hidden_load;
  WRITE_CELL(x);
  FOLLOW_AND_RETURN(callee());
}

SCENARIO(read_by_memcpy) {
  Word copy[8];
  WRITE_CELL(x);
  memcpy(copy, cell, (1 + x % 8) * sizeof(Word));
  FOLLOW_AND_RETURN(copy[0]);
}

SCENARIO(read_in_host_fallback) {
  Word seen;
  WRITE_CELL(x);
#pragma omp target if (x % 4 == 0) is_device_ptr(cell) map(from : seen)
  seen = *cell;
  FOLLOW_AND_RETURN(seen);
}

SCENARIO(read_on_other_device) {
  const int other = (DEVICE + 1) % omp_get_num_devices();
  Word *const place = pinned;
#pragma omp target is_device_ptr(place)
  place[0] = slow(x);
#pragma omp target is_device_ptr(place) device(other)
  place[1] = place[0];
  FOLLOW_AND_RETURN(place[1]);
}

[[gnu::noinline]] static void spoil(Word *pair) { set_pair(pair, 0); }
static void (*volatile hidden_spoil)(Word *) = spoil;

enum class Store { directly, in_callee, in_unknown_callee, by_memcpy };

template <Store store> SCENARIO(overwrite) {
  void (*const callee)(Word *) = hidden_spoil;
  const Word zeros[8] = {};
  set_pair(cell, x);
  if (x % 2 == 0) {
#pragma omp target is_device_ptr(cell)
    kept[0] = slow_then_read(x, cell);
  } else {
#pragma omp target map(to : links)
    kept[0] = slow_then_read(x, links[0]);
  }
  if constexpr (store == Store::directly)
    set_pair(cell, 0);
  else if constexpr (store == Store::in_callee)
    spoil(cell);
  else if constexpr (store == Store::in_unknown_callee)
    callee(cell);
  else
    memcpy(cell, zeros, (2 + x % 7) * sizeof(Word));
  FOLLOW_AND_RETURN(fetch());
}

template <int count> SCENARIO(overwrite_firstprivate) {
  Word source[count] = {};
  set_pair(source + count - 2, x);
#pragma omp target firstprivate(source)
  kept[0] = slow_then_read(x, source + count - 2);
  set_pair(source + count - 2, 0);
  FOLLOW_AND_RETURN(fetch());
}

// The size and the kind of memory decide whether an upload is staged.
SCENARIO(overwrite_uploaded) {
  Word *const source = x % 3 == 0 ? pageable : cell;
  const size_t count = capacity >> x / 3 % 18;
  set_pair(source + count - 2, x);
#pragma omp target map(to : source[0 : count])
  kept[0] = slow_then_read(x, source + count - 2);
  set_pair(source + count - 2, 0);
  FOLLOW_AND_RETURN(fetch());
}

SCENARIO(copy_by_routine) {
  const int device = DEVICE;
  const int host = HOST;
  Word *const place = on_device;
  Word seen;
#pragma omp target is_device_ptr(place)
  *place = slow(x);
  omp_target_memcpy(&seen, place, sizeof seen, 0, 0, host, device);
  FOLLOW_AND_RETURN(seen);
}

SCENARIO(update_from) {
  WRITE_KEPT(x);
#pragma omp target update from(kept)
  FOLLOW_AND_RETURN(kept[0]);
}

SCENARIO(map_from) {
  Word seen;
#pragma omp target map(from : seen)
  seen = slow(x);
  FOLLOW_AND_RETURN(seen);
}

SCENARIO(reduce) {
  Word sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (Word i = 0; i < 64; ++i)
    sum += i == x % 64 ? slow(x) : 0;
  FOLLOW_AND_RETURN(sum);
}

SCENARIO(reuse_unmapped) {
  Word first[] = {x, x};
  Word second[] = {0, 0};
#pragma omp target enter data map(to : first)
#pragma omp target
  kept[0] = slow_then_read(x, first);
#pragma omp target exit data map(delete : first)
#pragma omp target enter data map(to : second)
#pragma omp target exit data map(from : second)
  FOLLOW_AND_RETURN(fetch() + second[0]);
}

SCENARIO(reuse_freed) {
  const int device = DEVICE;
  Word zero = 0;
  Word *const first = (Word *)omp_target_alloc(sizeof(Word), device);
#pragma omp target is_device_ptr(first)
  kept[0] = *first = slow(x);
  omp_target_free(first, device);
  void *const second = omp_target_alloc(sizeof(Word), device);
  upload(second, &zero, sizeof zero);
  const Word seen = fetch();
  download(&zero, second, sizeof zero);
  omp_target_free(second, device);
  FOLLOW_AND_RETURN(seen + zero);
}

SCENARIO(create_target_task) {
  Word seen;
  WRITE_KEPT(x);
#pragma omp target nowait map(from : seen)
  seen = kept[0];
#pragma omp taskwait
  FOLLOW_AND_RETURN(seen);
}

SCENARIO(create_host_task) {
  Word seen;
  WRITE_CELL(x);
#pragma omp task shared(seen)
  seen = *cell;
#pragma omp taskwait
  FOLLOW_AND_RETURN(seen);
}

// The output goes to a file, so that the program can check the order itself.
SCENARIO(print_in_order) {
  const int file = memfd_create("output", 0);
  const int saved = dup(STDOUT_FILENO);
  dup2(file, STDOUT_FILENO);
#pragma omp target
  printf("first %u\n", slow(x));
  puts("second");
#pragma omp target
  printf("third\n");
  fflush(stdout);
  dup2(saved, STDOUT_FILENO);
  char text[64] = {};
  Word seen = 0;
  int end = 0;
  if (pread(file, text, sizeof text - 1, 0) > 0)
    sscanf(text, "first %u second third%n", &seen, &end);
  close(saved);
  close(file);
  FOLLOW_AND_RETURN(end != 0 ? seen : 0);
}

// In the remaining scenarios the host cannot tell, but each kernel must still get its own arguments in turn.
SCENARIO(compute_scalars) {
  Word total = 0;
  WRITE_KEPT(x);
  for (Word term = x % 100; term != 0; term /= 3) {
#pragma omp target
    kept[0] += term;
    total += term;
  }
  FOLLOW_AND_RETURN(fetch() - total);
}

SCENARIO(swap_pointers) {
  Word *from = kept;
  Word *to = kept + 1;
  WRITE_KEPT(x);
  for (Word round = 0; round < x % 6; ++round) {
#pragma omp target
    *to = *from + 1;
    std::swap(from, to);
  }
  fetch();
  FOLLOW_AND_RETURN(*from - x % 6);
}

struct Progress {
  Word term;
  Word total;
};

[[gnu::noinline]] static Word next_term(Word term) { return term * 5 + 1; }

static inline void advance(Progress &progress) {
  progress.total += progress.term;
  progress.term = next_term(progress.term);
}

SCENARIO(update_members) {
  Progress progress{x, 0};
  WRITE_KEPT(x);
  for (Word round = 0; round < x % 5; ++round) {
#pragma omp target map(to : progress)
    kept[0] += progress.term;
    advance(progress);
  }
  FOLLOW_AND_RETURN(fetch() - progress.total);
}

// The read must wait on the path that skips every later construct, too.
SCENARIO(skip_constructs) {
  WRITE_CELL(x);
  for (Word bit = 1; bit < 8; bit *= 2) {
    if ((x & bit) == 0)
      continue;
#pragma omp target is_device_ptr(cell)
    *cell ^= bit;
  }
  FOLLOW_AND_RETURN(*cell ^ x % 8);
}

static const Entry entries[] = {
    ENTRY(read_directly),
    ENTRY(read_through_link),
    ENTRY(read_in_callee),
    ENTRY(read_in_callee_by_global),
    ENTRY(read_in_unknown_callee),
    ENTRY(read_by_memcpy),
    ENTRY(read_in_host_fallback),
    ENTRY(read_on_other_device),
    ENTRY(overwrite<Store::directly>),
    ENTRY(overwrite<Store::in_callee>),
    ENTRY(overwrite<Store::in_unknown_callee>),
    ENTRY(overwrite<Store::by_memcpy>),
    ENTRY(overwrite_firstprivate<2>),
    ENTRY(overwrite_firstprivate<3000>),
    ENTRY(overwrite_uploaded),
    ENTRY(copy_by_routine),
    ENTRY(update_from),
    ENTRY(map_from),
    ENTRY(reduce),
    ENTRY(reuse_unmapped),
    ENTRY(reuse_freed),
    ENTRY(create_target_task),
    ENTRY(create_host_task),
    ENTRY(release_thread<Signal::atomic>),
    ENTRY(release_thread<Signal::volatile_flag>),
    ENTRY(release_thread<Signal::mutex>),
    ENTRY(release_thread<Signal::barrier>),
    ENTRY(leave_loop<Exit::by_throw>),
    ENTRY(leave_loop<Exit::by_return>),
    ENTRY(leave_loop<Exit::by_break>),
    ENTRY(leave_loop<Exit::by_longjmp>),
    ENTRY(print_in_order),
    ENTRY(compute_scalars),
    ENTRY(swap_pointers),
    ENTRY(update_members),
    ENTRY(skip_constructs),
};

int main(int argc, char **argv) {
  Dice dice{argc > 1 ? strtoull(argv[1], nullptr, 10) : 1};
  const long steps = argc > 2 ? atol(argv[2]) : 6000;
  set_up();
  for (long step = 0; step < steps; ++step)
    run_and_check(entries[dice.below(COUNT(entries))], dice, step);
  if (failures == 0)
    puts("all words agree");
  return failures != 0;
}
