// What Ferry uses of LLVM's host OpenMP library.
#pragma once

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
  void *destructors, *priority;
};

/// A depend object points at an array of these, and the element before the first holds their number.
struct Dependence {
  std::intptr_t address;
  std::size_t length;
  std::uint8_t flags;
};

} // namespace ferry::libomp

#pragma GCC visibility push(default)
extern "C" {
int omp_get_default_device();
void omp_set_default_device(int device);
void kmp_set_defaults(const char *settings);
int __kmpc_get_target_offload();
std::int32_t __kmpc_global_thread_num(const void *location);
void **__kmpc_omp_get_target_async_handle_ptr(std::int32_t thread);
bool __kmpc_omp_has_task_team(std::int32_t thread);
std::int32_t __kmpc_omp_taskyield(const void *location, std::int32_t thread, int end_part);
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
