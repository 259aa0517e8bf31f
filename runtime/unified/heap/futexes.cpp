// Linux finds a futex that processes may share by its page, which it cannot do in managed memory. No other
// process has that memory, so the objects there are made private.
#include "runtime/unified/heap/areas.h"
#include "runtime/unified/heap/state.h"
#include "support/base/export.h"

#include <pthread.h>
#include <semaphore.h>

namespace ferry::heap {
namespace {

constinit Replaced<int(sem_t *, int, unsigned)> replaced_sem_init("sem_init");
constinit Replaced<int(pthread_mutex_t *, const pthread_mutexattr_t *)>
    replaced_mutex_init("pthread_mutex_init");
constinit Replaced<int(pthread_cond_t *, const pthread_condattr_t *)> replaced_cond_init("pthread_cond_init");
constinit Replaced<int(pthread_rwlock_t *, const pthread_rwlockattr_t *)>
    replaced_rwlock_init("pthread_rwlock_init");
constinit Replaced<int(pthread_barrier_t *, const pthread_barrierattr_t *, unsigned)>
    replaced_barrier_init("pthread_barrier_init");

[[gnu::constructor]] void find_replaced_futex_calls() {
  replaced_sem_init.find();
  replaced_mutex_init.find();
  replaced_cond_init.find();
  replaced_rwlock_init.find();
  replaced_barrier_init.find();
}

/// `storage` is for the changed attributes.
template <class Attributes, class Set>
const Attributes *for_object(const void *object, const Attributes *given, Attributes &storage,
                             Set set_shared) {
  if (given == nullptr || !is_managed(object))
    return given;
  storage = *given;
  set_shared(&storage, PTHREAD_PROCESS_PRIVATE);
  return &storage;
}

} // namespace
} // namespace ferry::heap

using namespace ferry::heap;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones

FERRY_EXPORT int sem_init(sem_t *semaphore, int is_shared, unsigned value) noexcept {
  return replaced_sem_init(semaphore, is_shared != 0 && !is_managed(semaphore) ? 1 : 0, value);
}

FERRY_EXPORT int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes) noexcept {
  pthread_mutexattr_t own;
  return replaced_mutex_init(mutex, for_object(mutex, attributes, own, pthread_mutexattr_setpshared));
}

FERRY_EXPORT int pthread_cond_init(pthread_cond_t *condition, const pthread_condattr_t *attributes) noexcept {
  pthread_condattr_t own;
  return replaced_cond_init(condition, for_object(condition, attributes, own, pthread_condattr_setpshared));
}

FERRY_EXPORT int pthread_rwlock_init(pthread_rwlock_t *lock,
                                     const pthread_rwlockattr_t *attributes) noexcept {
  pthread_rwlockattr_t own;
  return replaced_rwlock_init(lock, for_object(lock, attributes, own, pthread_rwlockattr_setpshared));
}

FERRY_EXPORT int pthread_barrier_init(pthread_barrier_t *barrier, const pthread_barrierattr_t *attributes,
                                      unsigned count) noexcept {
  pthread_barrierattr_t own;
  return replaced_barrier_init(barrier, for_object(barrier, attributes, own, pthread_barrierattr_setpshared),
                               count);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
