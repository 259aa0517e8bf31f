#include "runtime/api/target_task.h"

#include "runtime/launch/completion.h"
#include "runtime/launch/libomp.h"

namespace ferry::api {
namespace {

struct TargetTask : libomp::Task {
  const char *name;
  std::function<void()> *work;
};

std::int32_t run_task(std::int32_t /*thread*/, libomp::Task *head) noexcept {
  const auto &task = *static_cast<TargetTask *>(head);
  try {
    const std::unique_ptr<std::function<void()>> work(task.work);
    (*work)();
  } catch (const std::exception &error) {
    report_failure(error, fmt::format("{}: {}", task.name, error.what()));
  }
  return 0;
}

} // namespace

void spawn_target_task(const char *routine, int depend_count, void *const *depend_objects,
                       std::function<void()> work) {
  if (depend_count < 0 || (depend_count > 0 && depend_objects == nullptr))
    fail("the list of {} depend objects is not valid", depend_count);
  std::vector<libomp::Dependence> dependences;
  for (void *object : std::span(depend_objects, depend_count)) {
    const auto *first = static_cast<const libomp::Dependence *>(object);
    if (first == nullptr) fail("a depend object has not been initialised");
    dependences.insert(dependences.end(), first, first + first[-1].address);
  }

  auto owned = std::make_unique<std::function<void()>>(std::move(work));
  const std::int32_t thread = __kmpc_global_thread_num(nullptr);
  auto *task = static_cast<TargetTask *>(
      __kmpc_omp_target_task_alloc(nullptr, thread, 0, sizeof(TargetTask), 0, run_task, -1));
  task->name = routine;
  task->work = owned.release();
  __kmpc_omp_task_with_deps(nullptr, thread, task, static_cast<std::int32_t>(dependences.size()),
                            dependences.data(), 0, nullptr);
}

} // namespace ferry::api
