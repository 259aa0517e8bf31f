// A random walk over the heap, mappings, threads and processes, against a model of the bytes. The C library's
// behaviour is the reference, so it also passes when `g++ -fopenmp -foffload=disable` builds it.
// The optional arguments are the seed, the number of steps, and names of operations to leave out.
// REQUIRES: gpu
// UNSUPPORTED: remote
// RUN: %run 2>&1 | %check
// CHECK: all bytes agree
#include "shadowed_block.h"

#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/wait.h>
#include <threads.h>
#include <ucontext.h>

static Block blocks[48];

static size_t pick_size() {
  const size_t limits[] = {64, 64, 4096, 4096, 4096, 65536, 65536, 300 << 10, 1 << 20, 3 << 20};
  const size_t limit = dice.below(50) == 0 ? 40 << 20 : limits[dice.below(COUNT(limits))];
  const size_t size = dice.below(20) == 0 ? large - 32 + dice.below(64) : 1 + dice.below(limit);
  size_t total = size;
  for (const Block &block : blocks)
    total += block.size;
  return total < 240 << 20 ? size : 1;
}

static void allocate(Block &block) {
  block.release();
  size_t size = pick_size();
  size_t alignment = size < 16 ? 1 : 16;
  const size_t way = dice.below(4);
  if (way == 0) {
    alignment = size_t{8} << dice.below(19);
    size = round_up(size, alignment);
    block.adopt(Origin::heap, aligned_alloc(alignment, size), size, false);
  } else if (way == 1) {
    block.adopt(Origin::heap, calloc(size, 1), size, true);
  } else if (way == 2) {
    block.adopt(Origin::heap, malloc(size), size, false);
  } else {
    block.adopt(Origin::array_new, new Byte[size], size, false);
  }
  REQUIRE((uintptr_t)block.bytes % alignment == 0);
}

static void reallocate(Block &block) {
  if (block.origin != Origin::heap)
    return;
  const size_t size = dice.below(2) == 0 ? pick_size() : 1 + dice.below(block.size + page);
  block.unguard();
  block.adopt(Origin::heap, realloc(block.bytes, size), size, false);
}

template <bool raw> static void map(Block &block) {
  block.release();
  const size_t size = round_up(pick_size(), page);
  block.adopt(Origin::mapping, map_pages(raw, nullptr, size), size, true);
}

// The fresh mapping is likely to get the same address, where stale pinned pages would show.
template <bool raw> static void unmap(Block &block) {
  if (block.origin != Origin::mapping)
    return;
  const size_t size = block.size;
  Byte *const bytes = block.bytes;
  block.verify();
  REQUIRE((raw ? syscall(SYS_munmap, bytes, size) : munmap(bytes, size)) == 0);
  block = Block();
  block.adopt(Origin::mapping, map_pages(raw, bytes, size), size, true);
}

template <bool raw> static void remap(Block &block) {
  // Linux cannot resize a range that several mappings make up.
  if (block.origin != Origin::mapping || block.is_patched)
    return;
  block.unguard();
  const size_t size = round_up(pick_size(), page);
  void *const place = dice.below(2) == 0 ? map_pages(raw, nullptr, size) : nullptr;
  const long flags = place ? MREMAP_MAYMOVE | MREMAP_FIXED : MREMAP_MAYMOVE;
  void *const moved = raw ? (void *)syscall(SYS_mremap, block.bytes, block.size, size, flags, place)
                          : mremap(block.bytes, block.size, size, flags, place);
  block.adopt(Origin::mapping, moved, size, true);
}

template <bool raw, Origin origin> static void replace_pages(Block &block) {
  const Range pages = block.pick_pages();
  if (block.origin != origin || pages.size == 0)
    return;
  REQUIRE(map_pages(raw, block.bytes + pages.at, pages.size, MAP_FIXED) == block.bytes + pages.at);
  block.is_patched = true;
  block.expect(pages, 0);
}

static void verify_all() {
  for (const Block &block : blocks)
    block.verify();
}

// Both processes write to the block, and neither may see what the other wrote.
static void fork_and_verify(Block &block) {
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    verify_all();
    block.scribble();
    allocate(block);
    _exit(0);
  }
  block.scribble();
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child && status == 0);
  verify_all();
}

// The kernel names one array, and reaches the other only through a pointer in memory.
static void offload_on_stack(Block &block, void (*meanwhile)(Block &) = nullptr) {
  unsigned named[1500];
  unsigned hidden[COUNT(named)];
  unsigned *links[] = {hidden};
  const unsigned salt = dice.below(1000000);
  for (int i = 0; i < COUNT(named); ++i)
    named[i] = hidden[i] = salt + i;
  for (unsigned round = 1; round <= 2; ++round) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < COUNT(named); ++i) {
      named[i] += 3;
      links[0][i] += 5;
    }
    if (meanwhile && round == 1)
      meanwhile(block);
    for (int i = 0; i < COUNT(named); ++i)
      REQUIRE(named[i] == salt + i + 3 * round && hidden[i] == salt + i + 5 * round);
  }
  block.launch();
}

// The walk waits for each thread, so that the thread may use the dice and the blocks.
static sem_t thread_is_done;
static pid_t thread_id;

static void work_in_thread(void *block) {
  thread_id = gettid();
  offload_on_stack(*(Block *)block);
  sem_post(&thread_is_done);
}

// Only the system can tell when a detached thread has left its stack.
static void await_thread() {
  REQUIRE(sem_wait(&thread_is_done) == 0);
  while (tgkill(getpid(), thread_id, 0) == 0)
    sched_yield();
}

static void *run_pthread(void *block) {
  work_in_thread(block);
  if (step % 2 == 0)
    pthread_exit(nullptr);
  return nullptr;
}

static size_t pick_stack_size() { return dice.below(2) == 0 ? large - 4 * page : large << dice.below(4); }

template <bool on_heap> static void start_pthread(Block &block) {
  const size_t size = pick_stack_size();
  void *const stack = on_heap ? malloc(size) : nullptr;
  const bool is_detached = dice.below(3) == 0;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, is_detached ? PTHREAD_CREATE_DETACHED : PTHREAD_CREATE_JOINABLE);
  // A stack of 48 MiB overflows the C library's cache, which then unmaps stacks without calling `munmap`.
  if (on_heap)
    pthread_attr_setstack(&attributes, stack, size);
  else if (dice.below(8) == 0)
    pthread_attr_setstacksize(&attributes, 48 << 20);
  pthread_t thread;
  REQUIRE(pthread_create(&thread, &attributes, run_pthread, &block) == 0);
  await_thread();
  REQUIRE(is_detached || pthread_join(thread, nullptr) == 0);
  pthread_attr_destroy(&attributes);
  free(stack);
}

static void start_c11_thread(Block &block) {
  const auto run = [](void *block) {
    work_in_thread(block);
    if (dice.below(2) == 0)
      thrd_exit(0);
    return 0;
  };
  thrd_t thread;
  REQUIRE(thrd_create(&thread, run, &block) == thrd_success);
  REQUIRE(thrd_join(thread, nullptr) == thrd_success);
  await_thread();
}

static void start_timer_thread(Block &block) {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD;
  event.sigev_notify_function = [](sigval value) { work_in_thread(value.sival_ptr); };
  event.sigev_value.sival_ptr = &block;
  const itimerspec at_once{{0, 0}, {0, 1}};
  timer_t timer;
  REQUIRE(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
  REQUIRE(timer_settime(timer, 0, &at_once, nullptr) == 0);
  await_thread();
  REQUIRE(timer_delete(timer) == 0);
}

template <bool forks> static void run_coroutine(Block &block) {
  static Block *argument;
  const auto run = [] { offload_on_stack(*argument, forks ? fork_and_verify : nullptr); };
  const size_t size = pick_stack_size();
  void *const stack = malloc(size);
  ucontext_t caller;
  ucontext_t coroutine;
  argument = &block;
  REQUIRE(getcontext(&coroutine) == 0);
  coroutine.uc_stack = {stack, 0, size};
  coroutine.uc_link = &caller;
  makecontext(&coroutine, run, 0);
  REQUIRE(swapcontext(&caller, &coroutine) == 0);
  free(stack);
}

// For a process-shared object, the system must find the page behind the address in order to wait or wake.
static void share_locks(Block &block) {
  struct Locks {
    sem_t semaphore;
    pthread_mutex_t mutex;
  };
  const Range pages = block.pick_pages();
  if (block.size < large || pages.size == 0)
    return;
  Locks *const locks = (Locks *)(block.bytes + pages.at);
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
  REQUIRE(pthread_mutex_init(&locks->mutex, &attributes) == 0 && sem_init(&locks->semaphore, 1, 0) == 0);
  REQUIRE(pthread_mutex_lock(&locks->mutex) == 0);
  // A deadline in the past reaches the system however the threads are scheduled.
  const timespec past{1, 0};
  REQUIRE(sem_timedwait(&locks->semaphore, &past) == -1 && errno == ETIMEDOUT);
  const auto contend = [](void *argument) -> void * {
    Locks *const locks = (Locks *)argument;
    REQUIRE(sem_post(&locks->semaphore) == 0);
    REQUIRE(pthread_mutex_lock(&locks->mutex) == 0 && pthread_mutex_unlock(&locks->mutex) == 0);
    return nullptr;
  };
  pthread_t thread;
  REQUIRE(pthread_create(&thread, nullptr, contend, locks) == 0);
  REQUIRE(sem_wait(&locks->semaphore) == 0 && pthread_mutex_unlock(&locks->mutex) == 0);
  REQUIRE(pthread_join(thread, nullptr) == 0);
  REQUIRE(pthread_mutex_destroy(&locks->mutex) == 0 && sem_destroy(&locks->semaphore) == 0);
  memset(locks, 0, sizeof *locks);
  block.expect({pages.at, sizeof *locks}, 0);
}

static const struct {
  const char *name;
  size_t percent;
  void (*apply)(Block &);
} operations[] = {
    {"allocate", 70, allocate},
    {"realloc", 70, reallocate},
    {"free", 20, [](Block &block) { block.release(); }},
    {"trim", 10, [](Block &) { malloc_trim(dice.below(2) << 20); }},
    {"mmap", 20, map<false>},
    {"munmap", 40, unmap<false>},
    {"mremap", 60, remap<false>},
    {"fixed", 20, replace_pages<false, Origin::mapping>},
    {"fixed-heap", 20, replace_pages<false, Origin::heap>},
    {"raw-mmap", 10, map<true>},
    {"raw-munmap", 40, unmap<true>},
    {"raw-mremap", 60, remap<true>},
    {"raw-fixed", 20, replace_pages<true, Origin::mapping>},
    {"discard", 50, [](Block &block) { block.discard_pages(); }},
    {"guard", 60, [](Block &block) { block.move_guard(); }},
    {"pipe", 50, [](Block &block) { block.use_pipe(); }},
    {"write", 50, [](Block &block) { block.scribble(); }},
    {"kernel", 100, [](Block &block) { block.launch(); }},
    {"fork", 3, fork_and_verify},
    {"pthread", 8, start_pthread<false>},
    {"pthread-heap", 8, start_pthread<true>},
    {"thrd", 8, start_c11_thread},
    {"timer", 8, start_timer_thread},
    {"coroutine", 8, run_coroutine<false>},
    {"coroutine-fork", 3, run_coroutine<true>},
    {"locks", 50, share_locks},
};

int main(int argc, char **argv) {
  dice.state = argc > 1 ? atol(argv[1]) : 1;
  const long steps = argc > 2 ? atol(argv[2]) : 5000;
  REQUIRE(pipe(pipe_ends) == 0 && sem_init(&thread_is_done, 0, 0) == 0);
  while (step < steps) {
    const auto &operation = operations[dice.below(COUNT(operations))];
    const auto names_it = [&](const char *name) { return strcmp(name, operation.name) == 0; };
    if (dice.below(100) >= operation.percent || std::any_of(argv + std::min(argc, 3), argv + argc, names_it))
      continue;
    ++step;
    step_name = operation.name;
    Block &block = blocks[dice.below(COUNT(blocks))];
    if (block.size == 0)
      allocate(block);
    operation.apply(block);
    block.verify();
    // The device's view may differ from the host's after any operation.
    if (block.size != 0 && dice.below(2) == 0)
      block.launch();
  }
  for (Block &block : blocks)
    block.release();
  puts("all bytes agree");
}
