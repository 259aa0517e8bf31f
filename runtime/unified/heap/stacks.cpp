// Each new thread's stack is an area until the thread ends. The C library then drops the stack's pages by
// internal calls, which the heap cannot intercept.
#include "runtime/unified/heap/stacks.h"

#include "runtime/unified/heap/areas.h"
#include "runtime/unified/heap/small_allocations.h"
#include "runtime/unified/heap/state.h"
#include "support/base/export.h"
#include "support/base/range.h"
#include "support/os/thread_id.h"

#include <pthread.h>
#include <threads.h>
#include <unistd.h>

#include <cerrno>
#include <memory>

namespace ferry::heap {
namespace {

using ThreadBody = void *(void *);

constinit Replaced<int(pthread_t *, const pthread_attr_t *, ThreadBody *, void *)>
    replaced_pthread_create("pthread_create");

[[gnu::constructor]] void find_replaced_thread_calls() { replaced_pthread_create.find(); }

/// The destructors of keys run after those of thread-local objects, which may still offload.
pthread_key_t stack_key() {
  static const pthread_key_t key = [] {
    pthread_key_t made = 0;
    pthread_key_create(&made, [](void *value) {
      const std::unique_ptr<Range> stack(static_cast<Range *>(value));
      cut_areas(*stack, Area::Kind::stack);
      invalidate(*stack);
    });
    return made;
  }();
  return key;
}

struct Start {
  ThreadBody *body;
  void *argument;
};

void *run_thread(void *data) {
  const Start start = *std::unique_ptr<Start>(static_cast<Start *>(data));
  note_own_stack();
  return start.body(start.argument);
}

struct C11Start {
  thrd_start_t body;
  void *argument;
};

/// `thrd_join` finds the result in the pointer's value.
void *run_c11_thread(void *data) {
  const C11Start start = *std::unique_ptr<C11Start>(static_cast<C11Start *>(data));
  return pointer_to(static_cast<Address>(start.body(start.argument)));
}

bool has_managed_stack(const pthread_attr_t &attributes) {
  void *bottom = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &bottom, &size);
  return is_managed(bottom);
}

/// Linux cannot wake a futex in managed memory, and the C library keeps the one for `pthread_join` on the
/// stack. So the thread gets a stack of the same size from the C library. No function takes a stack away from
/// attributes.
pthread_attr_t without_own_stack(const pthread_attr_t &attributes) {
  pthread_attr_t copy;
  std::size_t size = 0;
  int state = 0;
  int inherits = 0;
  int policy = 0;
  sched_param priority{};
  pthread_attr_getstacksize(&attributes, &size);
  pthread_attr_getdetachstate(&attributes, &state);
  pthread_attr_getinheritsched(&attributes, &inherits);
  pthread_attr_getschedpolicy(&attributes, &policy);
  pthread_attr_getschedparam(&attributes, &priority);
  pthread_attr_init(&copy);
  pthread_attr_setstacksize(&copy, size);
  pthread_attr_setdetachstate(&copy, state);
  pthread_attr_setinheritsched(&copy, inherits);
  pthread_attr_setschedpolicy(&copy, policy);
  pthread_attr_setschedparam(&copy, &priority);
  return copy;
}

} // namespace

void note_own_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0)
    return;
  void *bottom = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &bottom, &size);
  pthread_attr_destroy(&attributes);
  // The program may have given the thread memory of its own.
  if (thread_id() == getpid() || small::holds(bottom) || find_area(address_of(bottom)))
    return;
  const Range stack{address_of(bottom), size};
  add_area({stack, Area::Kind::stack});
  pthread_setspecific(stack_key(), new Range(stack));
}

} // namespace ferry::heap

using namespace ferry::heap;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
FERRY_EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, ThreadBody *body,
                                void *argument) noexcept {
  if (small::addresses.size == 0 || has_stepped_aside)
    return replaced_pthread_create(thread, attributes, body, argument);
  if (attributes != nullptr && has_managed_stack(*attributes)) {
    const pthread_attr_t changed = without_own_stack(*attributes);
    return pthread_create(thread, &changed, body, argument);
  }
  auto *start = new (std::nothrow) Start{body, argument};
  const int error =
      start != nullptr ? replaced_pthread_create(thread, attributes, run_thread, start) : EAGAIN;
  if (error != 0)
    delete start;
  return error;
}

// The C library's own version starts the thread by an internal call.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
FERRY_EXPORT int thrd_create(thrd_t *thread, thrd_start_t body, void *argument) {
  auto *start = new (std::nothrow) C11Start{body, argument};
  const int error = start != nullptr ? pthread_create(thread, nullptr, run_c11_thread, start) : ENOMEM;
  if (error == 0)
    return thrd_success;
  delete start;
  return error == ENOMEM ? thrd_nomem : thrd_error;
}
