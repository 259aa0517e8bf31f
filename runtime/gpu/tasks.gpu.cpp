// Explicit tasks. Each runs to its end at once, on the thread that creates it, so dependences are met and
// there is never anything to wait for. A pass can therefore put a task's record in its creator's frame.
#include "runtime/gpu/state.h"

namespace ferry::device {

/// The start of the compiler's task record. Its private variables follow.
struct Task {
  using Routine = i32 (*)(i32 thread, Task *);

  void *shared_variables;
  Routine body;
  /// The part of its body at which an untied task resumes.
  i32 part;
  Routine destructor;
};

namespace {

constexpr u32 final_flag = 0x2;
constexpr u32 destructor_flag = 0x8;
constexpr u32 fortran_flag = 1U << 31U;

/// Precedes each task.
struct Header {
  u32 task_size;
  u32 total_size;
  u32 flags;
  /// A task loop makes each task by copying one record, its *pattern*. This is the distance in bytes from the
  /// pattern to the room for the copy.
  u32 distance_to_copy;
  TaskState creator;
  bool running = false;
  /// An untied task has reached a scheduling point, and has queued itself again.
  bool resumes = false;
};
static_assert(sizeof(Header) <= pass_interface::task_header_size);

Header &header_of(Task *task) { return reinterpret_cast<Header *>(task)[-1]; }

void *shared_variables_of(Task *task) { return reinterpret_cast<u8 *>(task) + header_of(task).task_size; }

/// A GPU traps on a call through a pointer of the wrong type. Flang's bodies return nothing, and take their
/// task only if it has shared variables.
void call_body(i32 thread, Task *task) {
  const Header &header = header_of(task);
  void *body = reinterpret_cast<void *>(task->body);
  if ((header.flags & fortran_flag) == 0)
    task->body(thread, task);
  else if (header.total_size != header.task_size)
    reinterpret_cast<void (*)(i32, Task *)>(body)(thread, task);
  else
    reinterpret_cast<void (*)(i32)>(body)(thread);
}

void begin(Task *task) {
  Header &header = header_of(task);
  TaskState &own = region().task;
  header.creator = own;
  header.running = true;
  own.is_explicit = true;
  own.is_final = own.is_final || (header.flags & final_flag) != 0;
}

void destroy(i32 thread, Task *task) {
  if ((header_of(task).flags & destructor_flag) != 0)
    task->destructor(thread, task);
}

/// Completes a task whose body has been called once. An untied task may still have parts to run.
void end(i32 thread, Task *task) {
  Header &header = header_of(task);
  while (header.resumes) {
    header.resumes = false;
    call_body(thread, task);
  }
  region().task = header.creator;
  destroy(thread, task);
}

void run(i32 thread, Task *task) {
  begin(task);
  call_body(thread, task);
  end(thread, task);
}

} // namespace

/// The task's shared variables follow it, and `task_size` leaves them aligned.
FERRY_HOT_ENTRY void __ferry_make_task(Task *task, u32 flags, bool is_fortran, u32 task_size, u32 shared_size,
                                       u32 distance_to_copy, Task::Routine body) {
  header_of(task) = {
      task_size, task_size + shared_size, flags | (is_fortran ? fortran_flag : 0), distance_to_copy, {}};
  task->shared_variables = shared_variables_of(task);
  task->body = body;
  task->part = 0;
}

FERRY_ENTRY i32 __kmpc_omp_task(Location *, i32 thread, Task *task) {
  if (header_of(task).running)
    header_of(task).resumes = true;
  else
    run(thread, task);
  return 0;
}

FERRY_ENTRY i32 __kmpc_omp_task_with_deps(Location *location, i32 thread, Task *task, i32, void *, i32,
                                          void *) {
  return __kmpc_omp_task(location, thread, task);
}

FERRY_ENTRY void __kmpc_omp_task_begin_if0(Location *, i32, Task *task) { begin(task); }
FERRY_ENTRY void __kmpc_omp_task_complete_if0(Location *, i32 thread, Task *task) { end(thread, task); }

/// `pattern` holds the loop's bounds, at `lower` and `upper`. `sizing` says what `size` is: nothing (0), a
/// grain size (1) or a number of tasks (2). `duplicate` builds a copy's private variables.
FERRY_ENTRY void __kmpc_taskloop_5(Location *, i32 thread, Task *pattern, i32, u64 *lower, u64 *upper,
                                   i64 step, i32, i32 sizing, u64 size, i32 strict,
                                   void (*duplicate)(Task *, Task *, i32)) {
  const Header header = header_of(pattern);
  // Clang leaves it to the runtime to see that a loop is empty: its last iteration is then below 0.
  const i64 span = static_cast<i64>(step > 0 ? *upper - *lower : *lower - *upper);
  const u64 count = span < 0 ? 0 : span / (step > 0 ? step : -step) + 1;
  const bool exact_grain = sizing == 1 && strict != 0;
  size = max(size, u64{1});
  const u64 wanted = exact_grain   ? (count + size - 1) / size
                     : sizing == 1 ? count / size
                     : sizing == 2 ? size
                                   : 1;
  const u64 tasks = min(max(wanted, u64{1}), count);

  for (u64 index = 0, done = 0; index < tasks; ++index) {
    const u64 share = exact_grain ? min(size, count - done) : count / tasks + (index < count % tasks ? 1 : 0);
    auto *task = reinterpret_cast<Task *>(reinterpret_cast<u8 *>(pattern) + header.distance_to_copy);
    header_of(task) = header;
    __builtin_memcpy(task, pattern, header.total_size);
    task->shared_variables = shared_variables_of(task);
    const auto own = [&](u64 *bound) {
      return reinterpret_cast<u64 *>(reinterpret_cast<u8 *>(task) +
                                     (reinterpret_cast<u8 *>(bound) - reinterpret_cast<u8 *>(pattern)));
    };
    *own(lower) = *lower + done * step;
    done += share;
    *own(upper) = *lower + (done - 1) * step;
    if (duplicate != nullptr)
      duplicate(task, pattern, done == count ? 1 : 0);
    run(thread, task);
  }
  destroy(thread, pattern);
}

FERRY_ENTRY void __kmpc_taskloop(Location *location, i32 thread, Task *pattern, i32 deferred, u64 *lower,
                                 u64 *upper, i64 step, i32 no_group, i32 sizing, u64 size,
                                 void (*duplicate)(Task *, Task *, i32)) {
  __kmpc_taskloop_5(location, thread, pattern, deferred, lower, upper, step, no_group, sizing, size, 0,
                    duplicate);
}

FERRY_ENTRY i32 __kmpc_omp_taskwait(Location *, i32) { return 0; }
FERRY_ENTRY i32 __kmpc_omp_taskyield(Location *, i32, i32) { return 0; }
FERRY_ENTRY void __kmpc_omp_wait_deps(Location *, i32, i32, void *, i32, void *) {}
FERRY_ENTRY void __kmpc_omp_taskwait_deps_51(Location *, i32, i32, void *, i32, void *, i32) {}
FERRY_ENTRY i32 __kmpc_omp_reg_task_with_affinity(Location *, i32, Task *, i32, void *) { return 0; }
FERRY_ENTRY void __kmpc_taskgroup(Location *, i32) {}
FERRY_ENTRY void __kmpc_end_taskgroup(Location *, i32) {}

// A group's tasks run one after the other, so they can reduce straight into the group's own variable.
FERRY_ENTRY void *__kmpc_taskred_init(i32, i32, void *items) { return items; }
FERRY_ENTRY void *__kmpc_taskred_modifier_init(Location *, i32, i32, i32, void *items) { return items; }
FERRY_ENTRY void __kmpc_task_reduction_modifier_fini(Location *, i32, i32) {}
FERRY_ENTRY void *__kmpc_task_reduction_get_th_data(i32, void *, void *variable) { return variable; }

FERRY_UNIFORM_ENTRY i32 omp_in_final() { return region().task.is_final ? 1 : 0; }
FERRY_UNIFORM_ENTRY i32 omp_in_explicit_task() { return region().task.is_explicit ? 1 : 0; }
FERRY_ENTRY i32 omp_get_max_task_priority() { return 0; }

} // namespace ferry::device
