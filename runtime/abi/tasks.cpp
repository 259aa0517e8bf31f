// The entry points that the wrappers put in place of libomp's, so that Ferry sees the program's tasks. Each
// has the parameters of the one that it replaces.
#include "runtime/devices/devices.h"
#include "runtime/tasks/descendants.h"
#include "runtime/tasks/hand_over.h"
#include "support/base/export.h"

namespace ferry::abi {
namespace {

constexpr std::chrono::milliseconds longest_sleep(1);

/// A task whose body the compiler has generated. The body calls the entry point of one construct.
class CompiledTask final : public TargetTask {
public:
  CompiledTask(Target &target, libomp::TaskRoutine body, bool has_destructors)
      : TargetTask(target), body_(body), has_destructors_(has_destructors) {}

  libomp::Task *data = nullptr;

private:
  /// The body gets no thread number. A submitter that registered with libomp would count against the number
  /// of cores, and could make libomp yield in all its locks.
  bool run() noexcept override {
    body_(/*thread=*/-1, data);
    return true;
  }
  void report(const std::exception_ptr & /*failure*/) noexcept override {}
  void destroy_private_copies() noexcept override {
    if (has_destructors_)
      data->destructors(/*thread=*/-1, data);
  }

  const libomp::TaskRoutine body_;
  const bool has_destructors_;
};

/// Null if the construct runs on the host, or will fail and say why.
Target *find_loaded_target(std::int64_t device) try {
  Target *target = target_for_construct(device);
  if (target == nullptr)
    return nullptr;
  // Images are loaded here, since this thread may hold the loader's lock, which a submitter could not get.
  target->images.catch_up();
  // The kernel may reach this thread's stack, which the submitter does not know.
  if (UnifiedMemory *unified = target->images.unified_memory())
    unified->host_memory().catch_up();
  return target;
} catch (const Error &) {
  return nullptr;
}

} // namespace

FERRY_EXPORT libomp::Task *__ferry_target_task_alloc(const void *location, std::int32_t thread,
                                                     std::int32_t flags, std::size_t size,
                                                     std::size_t shared_size, libomp::TaskRoutine body,
                                                     std::int64_t device) noexcept {
  const bool has_known_flags = (flags & ~(libomp::tied | libomp::has_destructors)) == 0;
  Target *target = has_known_flags && can_hand_over_child() ? find_loaded_target(device) : nullptr;
  // See `make_plain_task` in compiler/passes/host/hand_over_tasks.cpp.
  if (target == nullptr)
    return __kmpc_omp_task_alloc(location, thread, flags & ~libomp::tied, size, shared_size, body);
  note_translated_dependences();
  auto task = std::make_unique<CompiledTask>(*target, body, (flags & libomp::has_destructors) != 0);
  CompiledTask &made = *task;
  return made.data = make_libomp_task(std::move(task), location, thread, size, shared_size);
}

FERRY_EXPORT std::int32_t __ferry_task_with_deps(const void *location, std::int32_t thread,
                                                 libomp::Task *task, std::int32_t count,
                                                 libomp::Dependence *list, std::int32_t second_count,
                                                 libomp::Dependence *second_list) noexcept {
  if (!can_hand_over())
    return __kmpc_omp_task_with_deps(location, thread, task, count, list, second_count, second_list);
  note_translated_dependences();
  const SchedulingPoint point;
  const Dependences first(list, count);
  const Dependences second(second_list, second_count);
  if (find_target_task(*task) != nullptr)
    submit_target_task(*task, location, thread, first, second);
  else
    translate_for_host(first, second).submit(location, thread, task);
  return 0;
}

FERRY_EXPORT std::int32_t __ferry_task(const void *location, std::int32_t thread,
                                       libomp::Task *task) noexcept {
  const SchedulingPoint point;
  if (find_target_task(*task) == nullptr)
    return __kmpc_omp_task(location, thread, task);
  submit_target_task(*task, location, thread, {});
  return 0;
}

FERRY_EXPORT void __ferry_taskwait_deps(const void *location, std::int32_t thread, std::int32_t count,
                                        libomp::Dependence *list, std::int32_t second_count,
                                        libomp::Dependence *second_list, std::int32_t nowait) noexcept {
  if (!can_hand_over())
    return __kmpc_omp_taskwait_deps_51(location, thread, count, list, second_count, second_list, nowait);
  const SchedulingPoint point;
  translate_for_host(Dependences(list, count), Dependences(second_list, second_count)).wait(location, thread);
}

/// libomp spins in `taskwait`, which on a crowded machine takes a core from the threads that it waits for. So
/// this thread sleeps first, but only briefly, since it may have host tasks to run.
FERRY_EXPORT std::int32_t __ferry_taskwait(const void *location, std::int32_t thread) noexcept {
  if (TaskGraph &graph = task_graph(); !graph.is_empty() && spin_time() < longest_sleep) {
    const void *parent = current_parent(thread);
    if (graph.children_of(parent).held == 0)
      graph.await_children(parent, Clock::now() + longest_sleep);
  }
  const SchedulingPoint point;
  return __kmpc_omp_taskwait(location, thread);
}

FERRY_EXPORT void __ferry_end_task() noexcept { keep_descendants_after_task(); }

FERRY_EXPORT void __ferry_before_barrier() noexcept { await_descendants_at_barrier(); }

} // namespace ferry::abi
