// What Ferry uses of LLVM's host OpenMP library.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace ferry::libomp {

struct Task;
using TaskRoutine = std::int32_t (*)(std::int32_t thread, Task *task);

/// The head of a task; its private data follows.
struct Task {
  void *shared_variables;
  TaskRoutine routine;
  std::int32_t part;
  TaskRoutine destructors;
  /// libomp reads this only in a task that has a priority. Ferry's have none, and keep their own data here.
  /// It is atomic because libomp reuses a task's memory, by synchronisation that ThreadSanitizer cannot see.
  std::atomic<void *> data;
};

/// Flags of `__kmpc_omp_task_alloc`. An undeferred task runs as soon as its dependences are complete.
enum TaskFlags : std::int32_t { tied = 0x1, undeferred = 0x4, has_destructors = 0x8, detachable = 0x40 };

/// What an `omp_event_handle_t` points at.
struct Event;

/// A depend object points at an array of these, and the element before the first holds their number.
struct Dependence {
  static constexpr std::uint8_t in = 0x1;
  static constexpr std::uint8_t out = 0x3;
  static constexpr std::uint8_t mutex = 0x4;
  static constexpr std::uint8_t set = 0x8;
  static constexpr std::uint8_t all_memory = 0x80;

  std::intptr_t address;
  std::size_t length;
  std::uint8_t flags;
};

} // namespace ferry::libomp

#pragma GCC visibility push(default)
extern "C" {
int omp_get_default_device();
void omp_set_default_device(int device);
int omp_get_cancellation();
int omp_get_level();
int omp_get_num_threads();
int omp_in_explicit_task();
int omp_in_final();
int omp_in_parallel();
void omp_fulfill_event(ferry::libomp::Event *event);
void kmp_set_defaults(const char *settings);
int __kmpc_get_target_offload();
std::int32_t __kmpc_global_thread_num(const void *location);
void **__kmpc_omp_get_target_async_handle_ptr(std::int32_t thread);
bool __kmpc_omp_has_task_team(std::int32_t thread);
std::int32_t __kmpc_omp_task(const void *location, std::int32_t thread, ferry::libomp::Task *task);
std::int32_t __kmpc_omp_taskwait(const void *location, std::int32_t thread);
ferry::libomp::Task *__kmpc_omp_task_alloc(const void *location, std::int32_t thread, std::int32_t flags,
                                           std::size_t task_size, std::size_t shared_size,
                                           ferry::libomp::TaskRoutine routine);
ferry::libomp::Event *__kmpc_task_allow_completion_event(const void *location, std::int32_t thread,
                                                         ferry::libomp::Task *task);
void __kmpc_omp_taskwait_deps_51(const void *location, std::int32_t thread, std::int32_t count,
                                 ferry::libomp::Dependence *dependences, std::int32_t unaliased_count,
                                 ferry::libomp::Dependence *unaliased, std::int32_t nowait);
ferry::libomp::Task *__kmpc_omp_target_task_alloc(const void *location, std::int32_t thread,
                                                  std::int32_t flags, std::size_t task_size,
                                                  std::size_t shared_size, ferry::libomp::TaskRoutine routine,
                                                  std::int64_t device);
std::int32_t __kmpc_omp_task_with_deps(const void *location, std::int32_t thread, ferry::libomp::Task *task,
                                       std::int32_t count, ferry::libomp::Dependence *dependences,
                                       std::int32_t unaliased_count, ferry::libomp::Dependence *unaliased);
void __kmpc_omp_wait_deps(const void *location, std::int32_t thread, std::int32_t count,
                          ferry::libomp::Dependence *dependences, std::int32_t unaliased_count,
                          ferry::libomp::Dependence *unaliased);
}
#pragma GCC visibility pop
